// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static_assert(RDMA_NLDEV_CMD_MONITOR);
