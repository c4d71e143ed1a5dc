/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SNAPSHOT_H
#define _RDMASTAT_SNAPSHOT_H

#include "set.h"

u64 rdmastat_snapshot_counter(struct rdmastat_port *port, unsigned int index);
int rdmastat_snapshot_counters(struct rdmastat_port *port, struct rdma_hw_stats *stats);
struct rdma_hw_stats *rdmastat_snapshot_port(struct rdmastat_port *port);

/* These are called with dev->lock held. Refreshing drops it meanwhile. */
struct rdmastat_demand rdmastat_snapshot_demand(struct rdmastat_port *port, ktime_t asked);
void rdmastat_snapshot_refresh_set(struct rdmastat_set *set);
void rdmastat_snapshot_refresh_visible(struct rdmastat_port *port,
				       const struct net *net, ktime_t asked);
struct rdma_hw_stats *rdmastat_snapshot_set(const struct rdmastat_set *set);
struct rdma_hw_stats *
rdmastat_snapshot_account(struct rdmastat_port *port,
			  const struct rdmastat_account *account);

#endif
