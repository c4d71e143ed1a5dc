/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_PMA_H
#define _RDMASTAT_IB_PMA_H

#include <rdma/ib_verbs.h>

enum {
#define PMA_COUNTER(name, ...)	RDMASTAT_PMA_##name,
#include "pma.def"
	RDMASTAT_NUM_PMA,
	/* Those before this count errors. */
	RDMASTAT_PMA_TRAFFIC = RDMASTAT_PMA_port_xmit_data
};

/* These may wait for firmware. They return a mask of the values that they store, or an errno. */
int rdmastat_pma_read_errors(struct ib_device *ibdev, u32 port, u64 *values, u32 *saturated);
int rdmastat_pma_read_traffic(struct ib_device *ibdev, u32 port, __be16 *capabilities,
			      u64 *values, u32 *saturated);

#endif
