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

/**
 * struct rdmastat_reading - raw values that were read together
 * @last_at: When they were read before, or KTIME_MIN if that is not known.
 * @restarted: Those that have fallen have started again from zero, and not wrapped.
 * @small_falls: How many have fallen by little.
 */
struct rdmastat_reading {
	ktime_t last_at;
	bool restarted;
	unsigned int small_falls;
};

int rdmastat_totals_init(struct rdmastat_totals *totals,
			 const struct rdmastat_layout *layout);
void rdmastat_totals_destroy(struct rdmastat_totals *totals);
void rdmastat_totals_seed(struct rdmastat_totals *totals,
			  const struct rdma_hw_stats *from);
void rdmastat_totals_forget(struct rdmastat_totals *totals, unsigned int index);
void rdmastat_totals_weigh(const struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw, struct rdmastat_reading *reading);
void rdmastat_totals_store(struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw, const struct rdmastat_reading *reading);
void rdmastat_totals_store_family(struct rdmastat_totals *totals,
				  const struct rdmastat_layout *layout,
				  const struct rdmastat_family *family,
				  const u64 *values, unsigned int filled,
				  struct rdmastat_reading *reading);

static inline u64 rdmastat_totals_get(const struct rdmastat_totals *totals,
				      unsigned int index)
{
	return totals->wrapped[index] + totals->stats->value[index];
}

#endif
