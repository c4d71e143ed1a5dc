/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SUM_H
#define _RDMASTAT_MODEL_SUM_H

#include "set.h"

/* If a port has sets of ib_core's, only that can add them up. */
static inline bool rdmastat_only_stock_can_sum(const struct rdmastat_sets *sets, u32 port)
{
	return sets->left_to_stock && rdmastat_stock_port_has_sets(&sets->ports[port].port->stock);
}

/* These are called with base->lock held. */
bool rdmastat_sum_refresh_unlocks(const struct rdmastat_view *view, u32 port, unsigned int first,
				  unsigned int end);
void rdmastat_sum_refresh_sets_unlocks(struct rdmastat_sets *sets, u32 port,
				       struct rdmastat_refresh *refresh,
				       const struct rdmastat_owner *owner);
bool rdmastat_sum_port(const struct rdmastat_sets *sets, u32 port, unsigned int index, u64 *sum);
bool rdmastat_sum_host(const struct rdmastat_sets *sets, u32 port, unsigned int index, u64 *sum);
bool rdmastat_sum_usage(const struct rdmastat_sets *sets, const struct rdmastat_port_usage *usage,
			unsigned int index, u64 *sum);
bool rdmastat_sum_set(const struct rdmastat_set *set, unsigned int index, u64 *sum);

#endif
