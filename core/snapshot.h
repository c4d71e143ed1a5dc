/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SNAPSHOT_H
#define _RDMASTAT_SNAPSHOT_H

#include "set.h"

/**
 * struct rdmastat_reader - one read
 * @asked: When it began.
 * @as_of: When the lifespan is counted back from: earlier, if it is part of a larger read.
 * @no_wait: It will be back, and only starts the queries now.
 */
struct rdmastat_reader {
	ktime_t asked;
	ktime_t as_of;
	bool no_wait;
};

static inline struct rdmastat_reader rdmastat_reader_now(void)
{
	ktime_t now = ktime_get();

	return (struct rdmastat_reader){ now, now };
}

u64 rdmastat_snapshot_counter(struct rdmastat_port *port, unsigned int index);
int rdmastat_snapshot_counters(struct rdmastat_port *port, struct rdma_hw_stats *stats);

/* These are called with dev->lock held. Refreshing drops it meanwhile. */
struct rdmastat_demand rdmastat_snapshot_demand(struct rdmastat_port *port,
						struct rdmastat_reader reader);
struct rdma_hw_stats *rdmastat_snapshot_port(struct rdmastat_port *port, const struct net *net,
					     struct rdmastat_reader reader);
void rdmastat_snapshot_refresh_port(struct rdmastat_port *port, const struct net *net,
				    struct rdmastat_reader reader);
void rdmastat_snapshot_refresh_set(struct rdmastat_set *set);
void rdmastat_snapshot_refresh_visible(struct rdmastat_port *port,
				       const struct net *net, struct rdmastat_reader reader);
struct rdma_hw_stats *rdmastat_snapshot_set(const struct rdmastat_set *set);
struct rdma_hw_stats *
rdmastat_snapshot_account(struct rdmastat_port *port,
			  const struct rdmastat_account *account);

#endif
