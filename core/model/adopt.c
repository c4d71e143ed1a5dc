// SPDX-License-Identifier: GPL-2.0
/* Taking over the hardware sets that ib_core has. */
#include <linux/delay.h>

#include "../ib/restrack.h"
#include "adopt.h"
#include "hold.h"

#define RELEASE_POLL_MS	10

static struct rdmastat_stock_port *stock_port(struct rdmastat_sets *sets,
					      const struct rdma_counter *counter)
{
	return &sets->ports[counter->port].port->stock;
}

static struct rdma_counter *foreign_counter(struct rdmastat_qp *qp)
{
	struct rdma_counter *counter = READ_ONCE(qp->ibqp->counter);

	lockdep_assert_held(&qp->lock);

	if (!counter || qp->bound_set || !rdmastat_is_port(qp->qps->base, counter->port))
		return NULL;

	/*
	 * One that ib_core is still making is adopted in the modify_qp that follows.
	 * One that is ours and not listed has been lost.
	 */
	if (counter->res.valid || rdmastat_set_of_counter(qp->qps->sets, counter))
		return counter;
	return NULL;
}

/* The rescan takes a QP out of another owner's set, unless the administrator may mix them. */
static int join(struct rdmastat_qp *qp, struct rdma_counter *counter)
{
	struct rdmastat_set *set = rdmastat_set_of_counter(qp->qps->sets, counter);

	if (set) {
		rdmastat_set_get(set);
	} else {
		set = rdmastat_set_adopt(qp->qps->sets, qp->usage, counter);
		if (!set)
			return -ENOMEM;
		kref_get(&counter->kref);
	}

	if (set->key.usage != qp->usage && set->key.grouping.manual)
		rdmastat_qps_mix(set, set->kept);
	else if (set->key.usage != qp->usage)
		rdmastat_set_give_to_host(set, set->kept);
	rdmastat_qp_link(qp, set);
	rdmastat_qp_commit_move(qp);
	rdmastat_hold(set, rdmastat_restrack_context_of(qp->ibqp));
	rdmastat_set_put(set);
	return 0;
}

/* If ib_core has bound @qp, make its set ours. Called with no lock held. */
int rdmastat_adopt_set_of(struct rdmastat_qp *qp)
{
	struct rdmastat_base *base = qp->qps->base;
	struct rdmastat_stock_port *stock;
	struct rdma_counter *counter;
	int err;

	if (READ_ONCE(qp->bound_set) || !READ_ONCE(qp->ibqp->counter))
		return 0;

	mutex_lock(&qp->lock);
	mutex_lock(&base->lock);
	counter = foreign_counter(qp);
	stock = counter ? stock_port(qp->qps->sets, counter) : NULL;
	mutex_unlock(&base->lock);
	mutex_unlock(&qp->lock);
	if (!stock)
		return 0;

	/* A sysfs reader must find the set in our sum, or else in ib_core's. */
	rdmastat_stock_port_lock(stock);
	mutex_lock(&qp->lock);
	mutex_lock(&base->lock);
	counter = foreign_counter(qp);
	err = counter ? join(qp, counter) : 0;
	mutex_unlock(&base->lock);
	mutex_unlock(&qp->lock);
	rdmastat_stock_port_unlock(stock);
	return err;
}

/*
 * A destroy that began before we came may free the counter of @ibqp at any time. So
 * look for that among those that ib_core lists, and take a reference.
 */
static struct rdma_counter *get_counter_of(struct ib_qp *ibqp)
{
	struct rdma_counter *counter, *wanted = READ_ONCE(ibqp->counter);
	unsigned long id;
	bool found;

	if (!wanted)
		return NULL;

	for (id = 0; (counter = rdmastat_restrack_next_counter(ibqp->device, &id)); id++) {
		found = counter == wanted && kref_get_unless_zero(&counter->kref);
		rdma_restrack_put(&counter->res);
		if (found)
			return counter;
	}
	return NULL;
}

static int adopt_by_qp(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	struct rdma_counter *counter = get_counter_of(ibqp);
	struct rdmastat_qp *qp;
	int err;

	if (!counter)
		return 0;

	/* An XRC target has no task, but its owner's set has one. */
	qp = rdmastat_qp_track(qps, ibqp, rdmastat_ibcounter_grouping(counter).manual ?
					  NULL : counter->res.task);
	err = qp ? rdmastat_adopt_set_of(qp) : -ENOMEM;
	rdmastat_ibcounter_release(stock_port(qps->sets, counter), counter);
	return err;
}

/*
 * Give @counter to the host, unless it is ours, and put its restrack entry.
 * Returns -EAGAIN if ib_core is releasing it.
 */
static int adopt_orphan(struct rdmastat_sets *sets, struct rdma_counter *counter)
{
	struct rdmastat_stock_port *stock = stock_port(sets, counter);
	struct rdmastat_set *set;
	int err = 0;

	rdmastat_stock_port_lock(stock);
	mutex_lock(&sets->base->lock);
	if (rdmastat_set_of_counter(sets, counter))
		goto out;
	if (!kref_get_unless_zero(&counter->kref)) {
		err = -EAGAIN;
		goto out;
	}

	set = rdmastat_set_adopt(sets, sets->usages->host, counter);
	if (!set)
		err = -ENOMEM;
	rdmastat_set_put(set);
out:
	mutex_unlock(&sets->base->lock);
	rdmastat_stock_port_unlock(stock);
	rdma_restrack_put(&counter->res);

	if (err == -ENOMEM)
		rdmastat_ibcounter_release(stock, counter);
	return err;
}

/*
 * ib_core does not list a QP that it is destroying, nor one that took its number
 * meanwhile. Their sets would be neither in our sum nor in ib_core's history.
 */
static int adopt_orphans(struct rdmastat_sets *sets)
{
	struct rdma_counter *counter;
	unsigned long id = 0;
	int err;

	while ((counter = rdmastat_restrack_next_counter(sets->base->ibdev, &id))) {
		err = adopt_orphan(sets, counter);
		if (!err)
			id++;
		else if (err == -EAGAIN)
			msleep(RELEASE_POLL_MS);
		else
			return err;
	}
	return 0;
}

/* ib_core still lists a set that it has lost, under an id that a new one may need. */
static void unlist_lost_sets(struct rdmastat_sets *sets)
{
	struct rdmastat_base *base = sets->base;
	struct rdma_counter *counter;
	struct rdmastat_set *set;
	unsigned long id;

	for (id = 0; (counter = rdmastat_restrack_next_counter(base->ibdev, &id)); id++) {
		mutex_lock(&base->lock);
		set = rdmastat_set_of_counter(sets, counter);
		set = set && set->lost ? rdmastat_set_get(set) : NULL;
		mutex_unlock(&base->lock);
		rdma_restrack_put(&counter->res);
		if (!set)
			continue;

		rdmastat_ibcounter_unpublish(counter);
		mutex_lock(&base->lock);
		rdmastat_set_put(set);
		mutex_unlock(&base->lock);
	}
}

/* On success, every set is either ours or in ib_core's history. */
int rdmastat_adopt_sets(struct rdmastat_qps *qps)
{
	struct ib_qp *ibqp;
	unsigned long id;
	int err;

	for (id = 0; (ibqp = rdmastat_restrack_next_qp(qps->base->ibdev, &id)); id++) {
		err = adopt_by_qp(qps, ibqp);
		rdma_restrack_put(&ibqp->res);
		if (err)
			return err;
		cond_resched();
	}

	err = adopt_orphans(qps->sets);
	if (!err)
		unlist_lost_sets(qps->sets);
	return err;
}
