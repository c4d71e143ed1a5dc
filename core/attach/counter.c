// SPDX-License-Identifier: GPL-2.0
/*
 * The struct rdma_counter behind each hardware set. ib_core puts and frees
 * whatever is in qp->counter, so ours are in every way like its own: each bound
 * QP holds a reference. We hold one more for as long as we have the set.
 */
#include <compat/counter.h>
#include <compat/ib_core.h>

#include "counter.h"
#include "gate.h"

static void count_in_port(struct rdma_counter *counter, int change)
{
	struct rdma_port_counter *books =
		&counter->device->port_data[counter->port].port_counter;

	mutex_lock(&books->lock);
	books->num_counters += change;
	if (books->mode.mode != RDMA_COUNTER_MODE_AUTO)
		books->mode.mode = books->num_counters ? RDMA_COUNTER_MODE_MANUAL :
							 RDMA_COUNTER_MODE_NONE;
	mutex_unlock(&books->lock);
}

/*
 * A namespace's own set is automatic with an empty mask, which ib_core never
 * makes. That is how the next load knows it.
 */
struct rdma_counter *rdmastat_counter_alloc(const struct rdmastat_set_key *key,
					    struct ib_qp *qp)
{
	struct rdmastat_device *dev = key->port->dev;
	struct rdma_counter *counter = compat_counter_zalloc(dev->ibdev);

	if (!counter)
		return NULL;

	counter->device = dev->ibdev;
	counter->port = key->port->num;
	counter->mode.mode = key->manual ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_AUTO;
	counter->mode.mask = key->mode.mask;
	counter->mode.param.qp_type = key->qp_type;
	compat_set_opcnt(&counter->mode, key->mode.opcnt);
	kref_init(&counter->kref);
	rdmastat_gate_init_counter_lock(&counter->lock);
	compat_counter_init(counter);
	rdma_restrack_new(&counter->res, RDMA_RESTRACK_COUNTER);

	counter->stats = dev->driver.counter_alloc_stats(counter);
	if (!counter->stats) {
		kfree(counter);
		return NULL;
	}

	if (qp)
		rdma_restrack_parent_name(&counter->res, &qp->res);
	count_in_port(counter, 1);
	return counter;
}

/*
 * Whether the driver's sets have the port's counters, or -ENOMEM. If they have
 * others, as ionic's do, they are sums over the QPs of the moment and not running
 * totals.
 */
int rdmastat_counter_partitions(struct rdmastat_port *port)
{
	struct rdmastat_set_key key = { .port = port };
	struct rdma_counter *counter = rdmastat_counter_alloc(&key, NULL);
	bool same;

	if (!counter)
		return -ENOMEM;

	same = counter->stats->descs == port->books.stats->descs;
	rdmastat_counter_destroy(counter);
	rdmastat_counter_free(counter);
	if (!same)
		dev_info(&port->dev->ibdev->dev, "rdmastat: the driver's sets are not parts of the port, so binding stays with ib_core\n");
	return same;
}

void rdmastat_counter_describe(const struct rdma_counter *counter,
			       struct rdmastat_set_key *key)
{
	key->manual = counter->mode.mode != RDMA_COUNTER_MODE_AUTO;
	key->mode.opcnt = compat_get_opcnt(&counter->mode);
	key->mode.mask = key->manual ? 0 : counter->mode.mask;
	if (key->mode.mask & RDMA_COUNTER_MASK_QP_TYPE)
		key->qp_type = counter->mode.param.qp_type;
	if ((key->mode.mask & RDMA_COUNTER_MASK_PID) && counter->res.task)
		key->pid = task_pid_nr(counter->res.task);
}

/* Older mlx5 drivers free a set, and clear its id, whenever a bind to it fails. */
bool rdmastat_counter_lost(const struct rdma_counter *counter)
{
	return !counter->id && counter->res.id;
}

void rdmastat_counter_publish(struct rdma_counter *counter)
{
	rdma_restrack_add(&counter->res);
	/* The add leaves 0 here if a lost set still has the id. */
	counter->res.id = counter->id;
}

/* Waits for ib_core's readers. It may be repeated, and needs no publish before. */
void rdmastat_counter_unpublish(struct rdma_counter *counter)
{
	rdma_restrack_del(&counter->res);
}

/* Leaves only its lock and its reference count. */
void rdmastat_counter_destroy(struct rdma_counter *counter)
{
	rdmastat_counter_unpublish(counter);
	counter->device->ops.counter_dealloc(counter);
	count_in_port(counter, -1);
	rdma_free_hw_stats_struct(counter->stats);
}

void rdmastat_counter_free(struct rdma_counter *counter)
{
	mutex_destroy(&counter->lock);
	kfree(counter);
}

/* Drop a reference that may be the last, which it is only if no set of ours has one. */
void rdmastat_counter_give_back(struct rdmastat_port *port,
				struct rdma_counter *counter)
{
	struct rdma_hw_stats *history = rdmastat_books_port_counter(port)->hstats;
	int i;

	if (refcount_dec_not_one(&counter->kref.refcount))
		return;

	/* Readers skip a set that has no reference, until it is in the history. */
	rdmastat_books_lock(port);
	if (!refcount_dec_and_test(&counter->kref.refcount)) {
		rdmastat_books_unlock(port);
		return;
	}

	mutex_lock(&counter->lock);
	if (!rdmastat_counter_lost(counter))
		port->dev->driver.counter_update_stats(counter);
	for (i = 0; history && i < min(history->num_counters, counter->stats->num_counters); i++)
		history->value[i] += counter->stats->value[i];
	mutex_unlock(&counter->lock);
	rdmastat_counter_unpublish(counter);
	rdmastat_books_unlock(port);

	rdmastat_counter_destroy(counter);
	rdmastat_counter_free(counter);
}

void rdmastat_counter_get(struct rdma_counter *counter)
{
	kref_get(&counter->kref);
}

bool rdmastat_counter_try_get(struct rdma_counter *counter)
{
	return kref_get_unless_zero(&counter->kref);
}

/*
 * Add a reference for ib_core to put, under dev->lock. If the set has been released,
 * that must not be the last, or ib_core would release it again.
 */
void rdmastat_counter_revive(struct rdma_counter *counter)
{
	if (!kref_get_unless_zero(&counter->kref))
		refcount_set(&counter->kref.refcount, 2);
}

/* Any reference but that of the set, and so never the last. */
void rdmastat_counter_put(struct rdma_counter *counter)
{
	refcount_dec(&counter->kref.refcount);
}

/* If not, ib_core still has a QP in it that we do not know, or is destroying one. */
bool rdmastat_counter_only_ours(const struct rdma_counter *counter)
{
	return kref_read(&counter->kref) == 1;
}

/* On success, ib_core can no longer bind to it. */
bool rdmastat_counter_put_if_last(struct rdma_counter *counter)
{
	return refcount_dec_if_one(&counter->kref.refcount);
}

int rdmastat_counter_bind(struct rdmastat_set *set, struct ib_qp *qp)
{
	struct rdmastat_port *port = set->key.port;
	int err;

	lockdep_assert_held(&set->driver_lock);

	err = compat_bind_qp(&port->dev->driver, set->counter, qp);
	if (compat_get_opcnt(&set->counter->mode) && READ_ONCE(port->steering))
		WRITE_ONCE(set->steered, true);
	return err;
}

int rdmastat_counter_unbind(struct rdmastat_set *set, struct ib_qp *qp)
{
	struct rdmastat_port *port = set->key.port;
	int err;

	mutex_lock(&set->driver_lock);
	err = compat_unbind_qp(&port->dev->driver, qp, port->num);
	mutex_unlock(&set->driver_lock);
	return err;
}

/* Whether the driver must be told before a QP moves on from @set, or dies. */
bool rdmastat_counter_needs_unbind(const struct rdmastat_set *set)
{
	return !READ_ONCE(rdmastat_set_dev(set)->sets_by_provider) || READ_ONCE(set->steered);
}
