// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_umem_odp.h>

static_assert(sizeof_field(struct ib_umem_odp, map.pfn_list));
