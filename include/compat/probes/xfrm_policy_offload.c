// SPDX-License-Identifier: GPL-2.0
#include <net/xfrm.h>

static_assert(sizeof_field(struct xfrm_policy, xdo.dev));
