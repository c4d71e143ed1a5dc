/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in on-demand paging. */
#ifndef _RDMASTAT_COMPAT_ODP_H
#define _RDMASTAT_COMPAT_ODP_H

#include <compat/config.h>
#include <linux/hmm.h>
#include <rdma/ib_umem_odp.h>

/* Called with umem_mutex held. */
static inline bool compat_odp_page_mapped(struct ib_umem_odp *umem, u64 address)
{
	size_t index = (address - ib_umem_start(umem)) >> umem->page_shift;

#ifdef HAVE_UMEM_ODP_MAP
	return umem->map.pfn_list[index] & HMM_PFN_VALID;
#else
	return umem->dma_list[index];
#endif
}

#endif
