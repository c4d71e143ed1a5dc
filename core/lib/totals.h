/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_TOTALS_H
#define _RDMASTAT_LIB_TOTALS_H

#include "layout.h"

/**
 * struct rdmastat_totals - the values of one port or set
 * @stats: The last raw values, and which counters are disabled.
 * @wrapped: What wraps and restarts have taken from each raw value.
 * @known: Which raw values have been read.
 */
struct rdmastat_totals {
	struct rdma_hw_stats *stats;
	u64 *wrapped;
	unsigned long *known;
};

int rdmastat_totals_init(struct rdmastat_totals *totals,
			 const struct rdmastat_layout *layout);
void rdmastat_totals_destroy(struct rdmastat_totals *totals);
void rdmastat_totals_seed(struct rdmastat_totals *totals,
			  const struct rdma_hw_stats *from);
void rdmastat_totals_forget(struct rdmastat_totals *totals, unsigned int index);
void rdmastat_totals_store(struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw);
void rdmastat_totals_store_family(struct rdmastat_totals *totals,
				  const struct rdmastat_layout *layout,
				  const struct rdmastat_family *family,
				  const u64 *values, unsigned int filled);

static inline u64 rdmastat_totals_get(const struct rdmastat_totals *totals,
				      unsigned int index)
{
	return totals->wrapped[index] + totals->stats->value[index];
}

#endif
