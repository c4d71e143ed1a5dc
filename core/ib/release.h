/* SPDX-License-Identifier: GPL-2.0 */
/* Ending a struct rdma_counter as ib_core would. Both the core and rdmastat_keep do. */
#ifndef _RDMASTAT_IB_RELEASE_H
#define _RDMASTAT_IB_RELEASE_H

#include <compat/ib_core.h>
#include <linux/slab.h>

static inline struct rdma_port_counter *rdmastat_ibcounter_port(const struct rdma_counter *counter)
{
	return &counter->device->port_data[counter->port].port_counter;
}

static inline void rdmastat_ibcounter_count_in_port(struct rdma_counter *counter, int change)
{
	struct rdma_port_counter *port = rdmastat_ibcounter_port(counter);

	mutex_lock(&port->lock);
	port->num_counters += change;
	if (port->mode.mode != RDMA_COUNTER_MODE_AUTO)
		port->mode.mode = port->num_counters ? RDMA_COUNTER_MODE_MANUAL :
						       RDMA_COUNTER_MODE_NONE;
	mutex_unlock(&port->lock);
}

/* Older mlx5 drivers free a set, and clear its id, whenever a bind to it fails. */
static inline bool rdmastat_ibcounter_lost(const struct rdma_counter *counter)
{
	return !counter->id && counter->res.id;
}

/* Leaves only its lock and its reference count. */
static inline void rdmastat_ibcounter_destroy(struct rdma_counter *counter)
{
	rdma_restrack_del(&counter->res);
	counter->device->ops.counter_dealloc(counter);
	rdmastat_ibcounter_count_in_port(counter, -1);
	rdma_free_hw_stats_struct(counter->stats);
}

static inline void rdmastat_ibcounter_free(struct rdma_counter *counter)
{
	mutex_destroy(&counter->lock);
	kfree(counter);
}

/*
 * Drop a reference that may be the last. @files is the object behind the hw_counters of
 * the counter's port, and @driver has no hook of ours.
 */
static inline void rdmastat_ibcounter_drop(struct rdma_counter *counter,
					   struct rdma_hw_stats *files,
					   const struct ib_device_ops *driver)
{
	struct rdma_hw_stats *history = rdmastat_ibcounter_port(counter)->hstats;
	int i;

	/* Readers skip a set that has no reference, until it is in the history. */
	if (!refcount_dec_and_mutex_lock(&counter->kref.refcount, &files->lock))
		return;

	mutex_lock(&counter->lock);
	if (!rdmastat_ibcounter_lost(counter))
		driver->counter_update_stats(counter);
	for (i = 0; history && i < min(history->num_counters, counter->stats->num_counters); i++)
		history->value[i] += counter->stats->value[i];
	mutex_unlock(&counter->lock);
	rdma_restrack_del(&counter->res);
	mutex_unlock(&files->lock);

	rdmastat_ibcounter_destroy(counter);
	rdmastat_ibcounter_free(counter);
}

#endif
