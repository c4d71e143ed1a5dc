// SPDX-License-Identifier: GPL-2.0
/* Moving one QP from one set to another. */
#include "bind.h"
#include "hold.h"
#include "pin.h"
#include "set_hw.h"

/* Whether the QP is certainly in one of @states, a mask without errors. May ask firmware. */
bool rdmastat_bind_in_state(struct rdmastat_qp *qp, unsigned long states)
{
	struct ib_qp_init_attr init_attr = {};
	struct ib_qp_attr attr = {};

	lockdep_assert_held(&qp->lock);

	if (qp->modifying)
		return false;
	if (qp->state == IB_QPS_RESET)
		return states & BIT(IB_QPS_RESET);
	if (!((states | BIT(RDMASTAT_QPS_UNKNOWN)) & BIT(qp->state)) ||
	    !rdmastat_qp_may_query(qp) || ib_query_qp(qp->ibqp, &attr, IB_QP_STATE, &init_attr))
		return false;

	qp->state = attr.qp_state;
	return states & BIT(attr.qp_state);
}

static int driver_bind(struct rdmastat_qp *qp, struct rdmastat_set *set)
{
	struct rdmastat_qps *qps = qp->qps;
	bool lost;
	int err;

	mutex_lock(&set->driver_lock);
	err = set->lost ? -ENOENT : rdmastat_hw_set_bind(set, qp->ibqp);
	lost = set->published && !set->lost && set->counter->id != set->id;
	if (lost) {
		mutex_lock(&qps->base->lock);
		rdmastat_set_lose(set);
		rdmastat_qps_strand(set);
		rdmastat_holds_drop(qps->sets, set);
		mutex_unlock(&qps->base->lock);
	} else if (!err && !set->published) {
		rdmastat_hw_set_publish(set);
	}
	mutex_unlock(&set->driver_lock);

	if (lost) {
		rdmastat_ibcounter_unpublish(set->counter);
		/* Its other QPs need a new set, which this one must not spoil too. */
		qp->lost_a_set = true;
		queue_work(rdmastat_wq, &qps->rescan);
	} else if (!err && current_work() != &qps->rescan) {
		/* Not in that work, which must run out of QPs to try. */
		qp->lost_a_set = false;
	}
	return err;
}

/* Returns the set that the driver has left @qp in, and any error in *@err. */
static struct rdmastat_set *driver_move(struct rdmastat_qp *qp, struct rdmastat_set *to, int *err)
{
	struct rdmastat_set *from = qp->bound_set;

	/* In between the QP counts as the host's, so unbind only if we must. */
	if (from && (!to || rdmastat_hw_set_needs_driver(from))) {
		*err = rdmastat_hw_set_unbind(from, qp->ibqp, qp->state == IB_QPS_RESET);
		if (*err)
			return from;
	}

	*err = to ? driver_bind(qp, to) : 0;
	if (!*err)
		return to;

	if (from && (qp->ibqp->counter == from->counter || !driver_bind(qp, from)))
		return from;

	rdmastat_ibcounter_clear_qp(qp->ibqp);
	return NULL;
}

/* Bind @qp to @to, on which the caller has a reference, or unbind it if NULL. */
int rdmastat_bind_move(struct rdmastat_qp *qp, struct rdmastat_set *to)
{
	struct rdmastat_base *base = qp->qps->base;
	struct rdmastat_set *from = qp->bound_set;
	bool moves_now = true;
	int err = 0;

	lockdep_assert_held(&qp->lock);

	if (to == from)
		return 0;
	if (qp->direct)
		return -EBUSY;

	if (rdmastat_sets_in_hardware(qp->qps->sets)) {
		/* ib_core bound it, and a destroy that then failed hid it from the load. */
		if (!from && qp->ibqp->counter)
			return -EBUSY;

		/* Ask first: the driver then knows of an error, which would fail the bind. */
		moves_now = rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET) | BIT(IB_QPS_RTS));
		rdmastat_qp_moving(qp, to);
		to = driver_move(qp, to, &err);
		if (to == from)
			return err;
		if (to)
			kref_get(&to->counter->kref);
		if (from)
			rdmastat_ibcounter_put(from->counter);
	}

	mutex_lock(&base->lock);
	if (to && !to->published)
		rdmastat_set_publish(to);
	if (err && !rdmastat_qp_is_hosts(qp))
		rdmastat_qp_miss(qp, from->key.port);
	if (to && to->key.usage != qp->usage)
		rdmastat_qps_mix(to, true);
	rdmastat_qp_link(qp, to);
	if (to)
		rdmastat_hold(to, rdmastat_qp_context(qp));
	if (moves_now)
		rdmastat_qp_commit_move(qp);
	mutex_unlock(&base->lock);
	return err;
}

/* The driver has put off a bind until RTS, and has not seen the QP get there. */
void rdmastat_bind_catch_up(struct rdmastat_qp *qp)
{
	struct rdmastat_set *set = qp->bound_set;

	if (!set || set == rcu_access_pointer(qp->counting_set) || READ_ONCE(set->has_optional) ||
	    !rdmastat_bind_in_state(qp, BIT(IB_QPS_RTS)) || driver_bind(qp, set))
		return;

	mutex_lock(&qp->qps->base->lock);
	rdmastat_qp_commit_move(qp);
	mutex_unlock(&qp->qps->base->lock);
}

/* Bind @qp to its owner's set for @grouping, which is made if need be. */
int rdmastat_bind_to_group(struct rdmastat_qp *qp, u32 port, struct rdmastat_grouping grouping)
{
	struct rdmastat_set_key key = { .usage = qp->usage, .port = port, .grouping = grouping };
	struct rdmastat_sets *sets = qp->qps->sets;
	unsigned int round = READ_ONCE(sets->round);
	struct rdmastat_set *set = NULL;
	int err;

	if (grouping.manual)
		set = rdmastat_hold_reuse(sets, &key, rdmastat_qp_context(qp));
	set = set ?: rdmastat_set_get_or_create(sets, &key, &qp->ibqp->res);
	if (IS_ERR(set))
		return PTR_ERR(set);

	err = rdmastat_bind_move(qp, set);

	mutex_lock(&qp->qps->base->lock);
	if (!set->published)
		rdmastat_set_refused(set, round, err);
	rdmastat_set_put(set);
	mutex_unlock(&qp->qps->base->lock);
	return err;
}
