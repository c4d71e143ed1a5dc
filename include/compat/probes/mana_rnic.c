// SPDX-License-Identifier: GPL-2.0
#include <net/mana/gdma.h>

static_assert(GDMA_EQE_RNIC_QP_FATAL);
