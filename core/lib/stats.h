/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_STATS_H
#define _RDMASTAT_LIB_STATS_H

#include <rdma/ib_verbs.h>

struct rdma_hw_stats *rdmastat_stats_alloc(const struct rdma_stat_desc *descs,
					   unsigned int num_counters);
void rdmastat_stats_free(struct rdma_hw_stats *stats);

#define rdmastat_for_each_enabled(i, stats) \
	for_each_clear_bit(i, (stats)->is_disabled, (stats)->num_counters)

#endif
