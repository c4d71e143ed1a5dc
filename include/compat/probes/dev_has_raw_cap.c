// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static_assert(sizeof(rdma_dev_has_raw_cap(NULL)));
