// SPDX-License-Identifier: GPL-2.0
/*
 * The struct rdma_counter behind each hardware set. ib_core puts and frees
 * whatever is in qp->counter, so ours are in every way like its own: each bound
 * QP holds a reference. We hold one more for as long as we have the set.
 */
#include <compat/counter.h>
#include <compat/ib_core.h>
#include <linux/sched/task.h>

#include "counter.h"
#include "gate.h"

/*
 * An owner's own set is automatic with an empty mask, which ib_core never makes.
 * That is how the next load knows it.
 */
struct rdma_counter *rdmastat_ibcounter_alloc(struct rdmastat_stock_port *stock,
					      const struct rdmastat_grouping *grouping,
					      const struct rdma_restrack_entry *parent)
{
	struct rdma_counter *counter = compat_counter_zalloc(stock->ibdev);

	if (!counter)
		return NULL;

	counter->device = stock->ibdev;
	counter->port = stock->num;
	counter->mode.mode = grouping->manual ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_AUTO;
	counter->mode.mask = grouping->mode.mask;
	counter->mode.param.qp_type = grouping->qp_type;
	compat_set_opcnt(&counter->mode, grouping->mode.opcnt);
	kref_init(&counter->kref);
	rdmastat_gate_init_counter_lock(&counter->lock);
	compat_counter_init(counter);
	rdma_restrack_new(&counter->res, RDMA_RESTRACK_COUNTER);

	counter->stats = stock->driver->counter_alloc_stats(counter);
	if (!counter->stats) {
		kfree(counter);
		return NULL;
	}

	if (parent)
		rdma_restrack_parent_name(&counter->res, parent);
	/* A kernel QP has no task, and ib_core's auto mode would crash on its owner's set. */
	if (parent && !grouping->manual && !counter->res.task)
		counter->res.task = get_task_struct(current);
	rdmastat_ibcounter_count_in_port(counter, 1);
	return counter;
}

struct rdmastat_grouping rdmastat_ibcounter_grouping(const struct rdma_counter *counter)
{
	struct rdmastat_grouping grouping = {
		.manual = counter->mode.mode != RDMA_COUNTER_MODE_AUTO,
		.mode.opcnt = compat_get_opcnt(&counter->mode),
	};

	grouping.mode.mask = grouping.manual ? 0 : counter->mode.mask;
	if (grouping.mode.mask & RDMA_COUNTER_MASK_QP_TYPE)
		grouping.qp_type = counter->mode.param.qp_type;
	if ((grouping.mode.mask & RDMA_COUNTER_MASK_PID) && counter->res.task)
		grouping.pid = task_pid_nr(counter->res.task);
	return grouping;
}

void rdmastat_ibcounter_publish(struct rdma_counter *counter)
{
	rdma_restrack_add(&counter->res);
	/* The add leaves 0 here if a lost set still has the id. */
	counter->res.id = counter->id;
}

/* Waits for ib_core's readers. It may be repeated, and needs no publish before. */
void rdmastat_ibcounter_unpublish(struct rdma_counter *counter)
{
	rdma_restrack_del(&counter->res);
}

/* If the next query fails, ib_core and our next load make do with these, or with zeros. */
void rdmastat_ibcounter_leave_values(struct rdma_counter *counter, const u64 *values,
				     unsigned int num)
{
	unsigned int i;

	for (i = 0; i < counter->stats->num_counters; i++)
		counter->stats->value[i] = i < num ? values[i] : 0;
}

/* Drop a reference that may be the last, which it is only if no set of ours has one. */
void rdmastat_ibcounter_release(struct rdmastat_stock_port *stock, struct rdma_counter *counter)
{
	rdmastat_ibcounter_drop(counter, stock->stats, stock->driver);
}

/*
 * Add a reference for ib_core to put, under the lock that releases sets. If the set
 * has been released, that must not be the last, or ib_core would release it again.
 */
void rdmastat_ibcounter_revive(struct rdma_counter *counter)
{
	if (!kref_get_unless_zero(&counter->kref))
		refcount_set(&counter->kref.refcount, 2);
}
