// SPDX-License-Identifier: GPL-2.0
/* The values of a port's hw_counters files. They lack ib_core's history, which that adds. */
#include "file.h"
#include "sum.h"

static void lock_and_refresh(struct rdmastat_sets *sets, u32 port, unsigned int first,
			     unsigned int end)
{
	struct rdmastat_view view = { .sets = sets, .asked_at = ktime_get() };

	lockdep_assert_held(&rdmastat_port_stats(sets->ports[port].port)->lock);

	view.as_of = view.asked_at;
	down_read(&sets->base->provider.rwsem);
	mutex_lock(&sets->base->lock);
	rdmastat_sum_refresh_unlocks(&view, port, first, end);
}

static void unlock(struct rdmastat_sets *sets)
{
	mutex_unlock(&sets->base->lock);
	up_read(&sets->base->provider.rwsem);
}

u64 rdmastat_file_read(struct rdmastat_sets *sets, u32 port, unsigned int index)
{
	u64 sum;

	lock_and_refresh(sets, port, index, index + 1);
	rdmastat_sum_port(sets, port, index, &sum);
	unlock(sets);
	return sum;
}

/* Returns how many of the driver's counters have a value. */
int rdmastat_file_read_all(struct rdmastat_sets *sets, u32 port, struct rdma_hw_stats *stats)
{
	int i, filled = 0;

	lock_and_refresh(sets, port, 0, stats->num_counters);
	for (i = 0; i < stats->num_counters; i++)
		if (rdmastat_sum_port(sets, port, i, &stats->value[i]) &&
		    rdmastat_port_enabled(sets->ports[port].port, i))
			filled = i + 1;
	unlock(sets);
	return filled;
}
