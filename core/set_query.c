// SPDX-License-Identifier: GPL-2.0
/* Reading sets, the last time included. */
#include "../hw/generic/generic.h"
#include "attach/counter.h"
#include "set.h"

/* After this many failures, a set goes with the last values that it had. */
#define LAST_QUERY_TRIES	5

static int query_provider(struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	const struct rdmastat_set_ops *ops = dev->provider->sets;
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	int filled;

	filled = ops->query(dev->attachment.priv, set->id, set->state, values);
	if (filled < 0)
		return filled;

	/* If a bind has lost the set meanwhile, the values may be another's. */
	mutex_lock(&set->driver_lock);
	mutex_lock(&dev->lock);
	if (!set->lost)
		rdmastat_tally_store_family(&set->tally, set->key.port->set_layout,
					    ops->family, values, filled);
	mutex_unlock(&dev->lock);
	mutex_unlock(&set->driver_lock);
	return 0;
}

bool rdmastat_set_read_by_driver(const struct rdmastat_set *set)
{
	return set->counter &&
	       (!rdmastat_set_dev(set)->sets_by_provider || READ_ONCE(set->steered));
}

static int query(struct rdmastat_set *set)
{
	if (READ_ONCE(set->lost))
		return 0;
	return rdmastat_set_read_by_driver(set) ? rdmastat_generic_query_set(set) :
						  query_provider(set);
}

/* Its last query has ended. */
static void retire(struct rdmastat_set *set, int err)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);

	if (err && set->source.failures < LAST_QUERY_TRIES)
		return;
	if (set->counter && !rdmastat_counter_put_if_last(set->counter))
		return;

	if (err)
		rdmastat_device_fault(dev, RDMASTAT_FAULT_COUNTS_LOST);
	rdmastat_set_release(set);
}

void rdmastat_set_work(struct work_struct *work)
{
	struct rdmastat_set *set = container_of(work, struct rdmastat_set, source.work);
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	ktime_t began;
	bool last, quiet;
	int err;

	mutex_lock(&dev->lock);
	last = !set->users;
	quiet = !set->counter || rdmastat_counter_only_ours(set->counter);
	if (!set->born) {
		/* Its first bind has failed, or it would not have been queued. */
		rdmastat_set_release(set);
		goto out;
	}
	mutex_unlock(&dev->lock);

	/* The packet path may still be adding to a software set. */
	if (last && !set->counter)
		cond_synchronize_rcu(set->unused_since);

	began = rdmastat_source_begin(dev, &set->source);
	err = query(set);

	mutex_lock(&dev->lock);
	/* Releasing it talks to firmware too. */
	rdmastat_queue_hold(dev);
	rdmastat_source_end(dev, &set->source, "set", began, err);
	if (!err) {
		set->unread = false;
		set->key.account->shares[set->key.port->num].has_been_read = true;
	}

	/* If a QP could still count during this query, the poll starts another. */
	if (!set->users && !last)
		rdmastat_source_kick(dev, &set->source);
	else if (!set->users && quiet)
		retire(set, err);
out:
	rdmastat_queue_release(dev);
	mutex_unlock(&dev->lock);
}

void rdmastat_set_demand(struct rdmastat_set *set, struct rdmastat_demand *demand)
{
	if (set->born)
		rdmastat_source_demand(rdmastat_set_dev(set), &set->source, demand);
}

/* A last query may have failed, or have found the queue paused. */
void rdmastat_sets_retry_release(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	struct rdmastat_set *set;

	rdmastat_for_each_port(port, dev)
		list_for_each_entry(set, &port->sets, port_node)
			if (!set->users)
				rdmastat_source_kick(dev, &set->source);
}
