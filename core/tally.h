/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_TALLY_H
#define _RDMASTAT_TALLY_H

#include "layout.h"

/**
 * struct rdmastat_tally - the values of one port or set
 * @stats: The last raw values, and which counters are disabled.
 * @carry: What wraps and restarts have taken from each raw value.
 * @known: Which raw values have been read.
 */
struct rdmastat_tally {
	struct rdma_hw_stats *stats;
	u64 *carry;
	unsigned long *known;
};

int rdmastat_tally_init(struct rdmastat_tally *tally,
			const struct rdmastat_layout *layout);
void rdmastat_tally_destroy(struct rdmastat_tally *tally);
void rdmastat_tally_seed(struct rdmastat_tally *tally,
			 const struct rdma_hw_stats *from);
void rdmastat_tally_forget(struct rdmastat_tally *tally, unsigned int index);
void rdmastat_tally_store(struct rdmastat_tally *tally,
			  const struct rdmastat_layout *layout,
			  unsigned int index, u64 raw);
void rdmastat_tally_store_family(struct rdmastat_tally *tally,
				 const struct rdmastat_layout *layout,
				 const struct rdmastat_family *family,
				 const u64 *values, unsigned int filled);

static inline u64 rdmastat_tally_total(const struct rdmastat_tally *tally,
				       unsigned int index)
{
	return tally->carry[index] + tally->stats->value[index];
}

#endif
