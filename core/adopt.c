// SPDX-License-Identifier: GPL-2.0
/* Taking over the hardware sets that ib_core has. */
#include <linux/delay.h>

#include "adopt.h"
#include "attach/counter.h"
#include "attach/restrack.h"

#define RELEASE_POLL_MS	10

static struct rdma_counter *foreign_counter(struct rdmastat_device *dev, struct rdmastat_qp *qp)
{
	struct rdma_counter *counter = READ_ONCE(qp->ibqp->counter);

	lockdep_assert_held(&qp->lock);

	if (!counter || qp->set)
		return NULL;

	/*
	 * One that ib_core is still making is adopted in the modify_qp that follows.
	 * One that is ours and not listed has been lost.
	 */
	return counter->res.valid || rdmastat_set_of_counter(dev, counter) ? counter : NULL;
}

/* If ib_core has bound @qp, make its set ours. Called with no lock held. */
int rdmastat_adopt_set_of(struct rdmastat_device *dev, struct rdmastat_qp *qp)
{
	struct rdma_counter *counter;
	struct rdmastat_port *port;
	struct rdmastat_set *set;
	int err = 0;

	if (READ_ONCE(qp->set) || !READ_ONCE(qp->ibqp->counter))
		return 0;

	mutex_lock(&qp->lock);
	mutex_lock(&dev->lock);
	counter = foreign_counter(dev, qp);
	port = counter ? rdmastat_device_port(dev, counter->port) : NULL;
	mutex_unlock(&dev->lock);
	mutex_unlock(&qp->lock);
	if (!port)
		return 0;

	/* A sysfs reader must find the set in our sum, or else in ib_core's. */
	rdmastat_books_lock(port);
	mutex_lock(&qp->lock);
	mutex_lock(&dev->lock);
	counter = foreign_counter(dev, qp);
	if (counter) {
		set = rdmastat_set_get(rdmastat_set_of_counter(dev, counter)) ?:
		      rdmastat_set_adopt(port, qp->account, counter);
		if (!set)
			err = -ENOMEM;
		else if (set->key.account != qp->account)
			err = rdmastat_set_give_to_host(set);
		rdmastat_qp_link(qp, set);
		rdmastat_qp_settle(qp);
		rdmastat_set_put(set);
	}
	mutex_unlock(&dev->lock);
	mutex_unlock(&qp->lock);
	rdmastat_books_unlock(port);
	return err;
}

/*
 * A destroy that began before we came may free the counter of @ibqp at any time. So
 * look for that among those that ib_core lists, and take a reference.
 */
static struct rdma_counter *get_counter_of(struct rdmastat_device *dev, struct ib_qp *ibqp)
{
	struct rdma_counter *counter, *wanted = READ_ONCE(ibqp->counter);
	unsigned long id;
	bool found;

	for (id = 0; wanted && (counter = rdmastat_restrack_next_counter(dev, &id)); id++) {
		found = counter == wanted && rdmastat_counter_try_get(counter);
		rdma_restrack_put(&counter->res);
		if (found)
			return counter;
	}
	return NULL;
}

static int adopt_by_qp(struct rdmastat_device *dev, struct ib_qp *ibqp)
{
	struct rdma_counter *counter = get_counter_of(dev, ibqp);
	struct rdmastat_qp *qp;
	int err;

	if (!counter)
		return 0;

	qp = rdmastat_qp_track(dev, ibqp);
	err = qp ? rdmastat_adopt_set_of(dev, qp) : -ENOMEM;
	rdmastat_counter_give_back(&dev->ports[counter->port], counter);
	return err;
}

static int adopt_by_qps(struct rdmastat_device *dev)
{
	struct ib_qp *ibqp;
	unsigned long id;
	int err = 0;

	for (id = 0; !err && (ibqp = rdmastat_restrack_next_qp(dev, &id)); id++) {
		err = adopt_by_qp(dev, ibqp);
		rdma_restrack_put(&ibqp->res);
		cond_resched();
	}
	return err;
}

/*
 * Give @counter to the host, unless it is ours, and put its restrack entry.
 * Returns -EAGAIN if ib_core is releasing it.
 */
static int adopt_stray(struct rdmastat_device *dev, struct rdma_counter *counter)
{
	struct rdmastat_port *port = &dev->ports[counter->port];
	struct rdmastat_set *set;
	int err = 0;

	rdmastat_books_lock(port);
	mutex_lock(&dev->lock);
	if (rdmastat_set_of_counter(dev, counter))
		goto out;
	if (!rdmastat_counter_try_get(counter)) {
		err = -EAGAIN;
		goto out;
	}

	set = rdmastat_set_adopt(port, dev->host, counter);
	if (set)
		rdmastat_counter_put(counter);
	else
		err = -ENOMEM;
	rdmastat_set_put(set);
out:
	mutex_unlock(&dev->lock);
	rdmastat_books_unlock(port);
	rdma_restrack_put(&counter->res);

	if (err == -ENOMEM)
		rdmastat_counter_give_back(port, counter);
	return err;
}

/*
 * ib_core does not list a QP that it is destroying, nor one that took its number
 * meanwhile. Their sets would be neither in our sum nor in ib_core's history.
 */
static int adopt_strays(struct rdmastat_device *dev)
{
	struct rdma_counter *counter;
	unsigned long id = 0;
	int err;

	while ((counter = rdmastat_restrack_next_counter(dev, &id))) {
		err = adopt_stray(dev, counter);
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
static void unlist_lost_sets(struct rdmastat_device *dev)
{
	struct rdma_counter *counter;
	struct rdmastat_set *set;
	unsigned long id;

	for (id = 0; (counter = rdmastat_restrack_next_counter(dev, &id)); id++) {
		mutex_lock(&dev->lock);
		set = rdmastat_set_of_counter(dev, counter);
		set = set && set->lost ? rdmastat_set_get(set) : NULL;
		mutex_unlock(&dev->lock);
		rdma_restrack_put(&counter->res);
		if (!set)
			continue;

		rdmastat_counter_unpublish(counter);
		mutex_lock(&dev->lock);
		rdmastat_set_put(set);
		mutex_unlock(&dev->lock);
	}
}

/* On success, every set is either ours or in ib_core's history. */
int rdmastat_adopt_sets(struct rdmastat_device *dev)
{
	int err;

	if (dev->sets_kind != RDMASTAT_SETS_HARDWARE)
		return 0;

	err = adopt_by_qps(dev) ?: adopt_strays(dev);
	if (!err)
		unlist_lost_sets(dev);
	return err;
}
