// SPDX-License-Identifier: GPL-2.0
/* The values of a port's hw_counters files. They lack ib_core's history, which that adds. */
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
