// SPDX-License-Identifier: GPL-2.0
/* Moving one QP from one set to another. */
#include "attach/counter.h"
#include "bind.h"
#include "pin.h"

static struct rdmastat_device *qp_dev(const struct rdmastat_qp *qp,
				      const struct rdmastat_set *other)
{
	return rdmastat_set_dev(qp->set ?: other);
}

/* Whether the QP is certainly in one of @states, a mask. May ask firmware. */
bool rdmastat_bind_in_state(struct rdmastat_qp *qp, unsigned long states)
{
	struct ib_qp_init_attr init_attr = {};
	struct ib_qp_attr attr = {};

	lockdep_assert_held(&qp->lock);

	if (qp->modifying)
		return false;
	if (qp->in_reset)
		return states & BIT(IB_QPS_RESET);
	return !ib_query_qp(qp->ibqp, &attr, IB_QP_STATE, &init_attr) &&
	       (states & BIT(attr.qp_state));
}

static int driver_bind(struct rdmastat_qp *qp, struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	bool lost;
	int err;

	mutex_lock(&set->driver_lock);
	err = set->lost ? -ENOENT : rdmastat_counter_bind(set, qp->ibqp);
	lost = set->born && !set->lost && set->counter->id != set->id;
	if (lost) {
		mutex_lock(&dev->lock);
		rdmastat_set_lose(set);
		mutex_unlock(&dev->lock);
	} else if (!err && !set->born) {
		mutex_lock(&dev->lock);
		rdmastat_set_publish(set);
		mutex_unlock(&dev->lock);
		rdmastat_counter_publish(set->counter);
	}
	mutex_unlock(&set->driver_lock);

	if (lost) {
		rdmastat_counter_unpublish(set->counter);
		/* Its other QPs need a new set, which this one must not spoil too. */
		qp->lost_a_set = true;
		queue_work(rdmastat_wq, &dev->take_in);
	} else if (!err && current_work() != &dev->take_in) {
		/* Not in that work, which must run out of QPs to try. */
		qp->lost_a_set = false;
	}
	return err;
}

/* Returns the set that the driver has left @qp in, and any error in *@err. */
static struct rdmastat_set *driver_move(struct rdmastat_qp *qp,
					struct rdmastat_set *to, int *err)
{
	struct rdmastat_set *from = qp->set;

	/* In between the QP counts as the host's, so unbind only if we must. */
	if (from && (!to || rdmastat_counter_needs_unbind(from))) {
		*err = rdmastat_counter_unbind(from, qp->ibqp);
		if (*err)
			return from;
	}

	*err = to ? driver_bind(qp, to) : 0;
	if (!*err)
		return to;

	if (from && (qp->ibqp->counter == from->counter || !driver_bind(qp, from)))
		return from;

	/* The driver may have failed to take back its own bind. */
	qp->ibqp->counter = NULL;
	return NULL;
}

/* Bind @qp to @to, on which the caller has a reference, or unbind it if NULL. */
int rdmastat_bind_move(struct rdmastat_qp *qp, struct rdmastat_set *to)
{
	struct rdmastat_set *from = qp->set;
	struct rdmastat_device *dev;
	bool at_once = true;
	int err = 0;

	lockdep_assert_held(&qp->lock);

	if (to == from)
		return 0;

	dev = qp_dev(qp, to);
	if (dev->sets_kind == RDMASTAT_SETS_HARDWARE) {
		/* ib_core bound it, and a destroy that then failed hid it from the load. */
		if (!from && qp->ibqp->counter)
			return -EBUSY;

		/* Ask first: the driver then knows of an error, which would fail the bind. */
		at_once = rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET) | BIT(IB_QPS_RTS));
		rdmastat_qp_moving(dev, qp, to);
		to = driver_move(qp, to, &err);
		if (to == from)
			return err;
		if (to)
			rdmastat_counter_get(to->counter);
		if (from)
			rdmastat_counter_put(from->counter);
	}

	mutex_lock(&dev->lock);
	if (to && !to->born)
		rdmastat_set_publish(to);
	if (err && qp->account != dev->host)
		rdmastat_qp_miss(qp, from->key.port);
	rdmastat_qp_link(qp, to);
	if (at_once)
		rdmastat_qp_settle(qp);
	mutex_unlock(&dev->lock);
	return err;
}

int rdmastat_bind_to_key(struct rdmastat_qp *qp,
			 const struct rdmastat_set_key *key)
{
	struct rdmastat_set *set = rdmastat_set_obtain(key, qp->ibqp);
	struct rdmastat_device *dev = key->port->dev;
	int err;

	if (IS_ERR(set))
		return PTR_ERR(set);

	err = rdmastat_bind_move(qp, set);

	mutex_lock(&dev->lock);
	rdmastat_set_put(set);
	mutex_unlock(&dev->lock);
	return err;
}

/* Bind a user's QP as auto mode says. Fails if that is off. */
int rdmastat_bind_auto(struct rdmastat_qp *qp, struct rdmastat_port *port)
{
	struct rdmastat_set_key key = { .account = qp->account, .port = port };

	mutex_lock(&port->dev->lock);
	key.mode = port->auto_mode;
	mutex_unlock(&port->dev->lock);
	if (!key.mode.mask)
		return -ENOENT;

	if (key.mode.mask & RDMA_COUNTER_MASK_QP_TYPE)
		key.qp_type = qp->ibqp->qp_type;
	if (key.mode.mask & RDMA_COUNTER_MASK_PID)
		key.pid = task_pid_nr(qp->ibqp->res.task);
	return rdmastat_bind_to_key(qp, &key);
}

/*
 * Put @qp where it belongs when nothing else claims it: in its namespace's set,
 * or for the host in none. Fails only if it cannot leave the set that it is in.
 */
int rdmastat_bind_home(struct rdmastat_qp *qp, struct rdmastat_port *port)
{
	struct rdmastat_set_key key = { .account = qp->account, .port = port };
	struct rdmastat_device *dev = port->dev;
	int miss, err;

	if (qp->account == dev->host)
		return rdmastat_bind_move(qp, NULL);

	miss = rdmastat_bind_to_key(qp, &key);
	if (!miss)
		return 0;

	err = rdmastat_bind_move(qp, NULL);
	if (err && qp->set->key.account == qp->account)
		return err;

	dev_warn_once(&dev->ibdev->dev,
		      "rdmastat: no set for a QP of another namespace (%pe), see \"rdmastat netns\"\n",
		      ERR_PTR(miss));
	mutex_lock(&dev->lock);
	rdmastat_qp_miss(qp, port);
	mutex_unlock(&dev->lock);
	return err;
}
