// SPDX-License-Identifier: GPL-2.0
/* The values of a port's files. Those of hw_counters lack ib_core's history, which that adds. */
#include <compat/mutex.h>

#include "file.h"
#include "sum.h"

/* Store the counters from @first up to @end. Returns where those that have a value end. */
static unsigned int read_files(struct rdmastat_sets *sets, u32 num, unsigned int first,
			       unsigned int end, u64 *values)
{
	struct rdmastat_view view = { .sets = sets, .asked_at = ktime_get() };
	struct rdmastat_port *port = sets->ports[num].port;
	struct rdma_hw_stats *stats = rdmastat_port_stats(port);
	struct rdmastat_walk *walk;
	unsigned int i, filled = 0;
	bool waited;

	lockdep_assert_held(&stats->lock);

	walk = rdmastat_walk_enter(&port->walks, first, view.asked_at,
				   jiffies_to_nsecs(READ_ONCE(stats->lifespan)));
	view.as_of = walk->as_of;

	down_read(&sets->base->provider.rwsem);
	mutex_lock(&sets->base->lock);
	waited = rdmastat_sum_refresh_unlocks(&view, num, first, end);
	for (i = first; i < end; i++)
		if (rdmastat_sum_port(sets, num, i, values++) && rdmastat_port_enabled(port, i))
			filled = i + 1;
	mutex_unlock(&sets->base->lock);
	up_read(&sets->base->provider.rwsem);

	rdmastat_walk_leave(&port->walks, walk, view.asked_at, waited,
			    compat_mutex_has_waiters(&stats->lock));
	return filled;
}

u64 rdmastat_file_read(struct rdmastat_sets *sets, u32 port, unsigned int index)
{
	u64 value;

	read_files(sets, port, index, index + 1, &value);
	return value;
}

/* Returns how many of the driver's counters have a value. */
int rdmastat_file_read_all(struct rdmastat_sets *sets, u32 port, struct rdma_hw_stats *stats)
{
	return read_files(sets, port, 0, stats->num_counters, stats->value);
}

/* Returns with base->lock held, and the query of @part. */
static const struct rdmastat_link_query *lock_fresh_link(struct rdmastat_link *link,
							 enum rdmastat_link_part part,
							 unsigned int file, unsigned long lifespan)
{
	struct rdmastat_refresh refresh = {};
	struct rdmastat_walk *walk;
	ktime_t kept = jiffies_to_nsecs(lifespan);
	bool waited;

	mutex_lock(&link->files_lock);
	refresh.asked_at = ktime_get();
	walk = rdmastat_walk_enter(&link->walks, file, refresh.asked_at, kept);
	refresh.since = walk->as_of - kept;

	/* No query starts while the provider changes. */
	down_read(&link->base->provider.rwsem);
	mutex_lock(&link->base->lock);
	for (waited = false;; waited = true) {
		rdmastat_link_add_queries(link, BIT(part), &refresh);
		if (!rdmastat_refresh_wait_unlocks(&refresh, &link->base->scheduler))
			break;
	}
	up_read(&link->base->provider.rwsem);
	rdmastat_walk_leave(&link->walks, walk, refresh.asked_at, waited,
			    compat_mutex_has_waiters(&link->files_lock));
	mutex_unlock(&link->files_lock);
	return &link->queries[part];
}

/* A standard counter, as hardware has it. Without a value, the error is ib_core's. */
int rdmastat_file_read_counter(struct rdmastat_port *port, unsigned int counter, u64 *value)
{
	const struct rdmastat_link_query *query;
	struct rdmastat_link *link = &port->link;
	int err;

	query = lock_fresh_link(link, rdmastat_link_part_of(counter), counter,
				READ_ONCE(rdmastat_port_stats(port)->lifespan));
	*value = link->history.raw[counter];
	err = query->answered && (link->history.known & BIT(counter)) ? 0 : -EINVAL;
	mutex_unlock(&port->base->lock);
	return err;
}

/*
 * Health checks go by these files. So a long lifespan is not for them, and they fail when
 * the adapter does, unless that is by its silence.
 */
int rdmastat_file_read_state(struct rdmastat_port *port, unsigned int file,
			     struct rdmastat_link_state *state)
{
	unsigned long lifespan = READ_ONCE(rdmastat_port_stats(port)->lifespan);
	const struct rdmastat_link_query *query;
	int err;

	query = lock_fresh_link(&port->link, RDMASTAT_LINK_STATE, file,
				min(lifespan, msecs_to_jiffies(RDMA_HW_STATS_DEFAULT_LIFESPAN)));
	*state = port->link.state;
	err = query->query.failures ? query->query.error : 0;
	if (!err || err == -EBUSY || err == -ETIMEDOUT)
		err = query->answered ? 0 : -ETIMEDOUT;
	mutex_unlock(&port->base->lock);
	return err;
}
