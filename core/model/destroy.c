// SPDX-License-Identifier: GPL-2.0
/* The end of a QP, which on some kernels can race with a move: see pin.c. */
#include "../ib/restrack.h"
#include "destroy.h"
#include "meter.h"
#include "set_hw.h"
#include "watch_verbs.h"

/* Waits for a move that is under way. */
static void set_dying(struct rdmastat_qp *qp, bool dying)
{
	if (!qp)
		return;

	mutex_lock(&qp->lock);
	qp->dying = dying;
	mutex_unlock(&qp->lock);
}

/*
 * Take @ibqp out of its set, if it is in one. ib_core is going to put the QP's
 * reference on @seen, or none if that is NULL, so that is where the reference goes.
 */
static void leave_set(struct rdmastat_qps *qps, struct ib_qp *ibqp,
		      struct rdmastat_qp *qp, struct rdma_counter *seen)
{
	struct rdma_counter *counter = ibqp->counter;
	struct rdmastat_set *set;
	bool needs_unbind;

	mutex_lock(&qps->base->lock);
	if (seen && seen != counter)
		rdmastat_ibcounter_revive(seen);
	/* The reference on @counter keeps the set from being released. */
	set = counter ? rdmastat_set_of_counter(qps->sets, counter) : NULL;
	needs_unbind = !qp || !qp->bound_set || rdmastat_hw_set_needs_driver(qp->bound_set);
	if (qp)
		rdmastat_qp_link(qp, NULL);
	mutex_unlock(&qps->base->lock);
	if (!set)
		return;

	if (needs_unbind)
		rdmastat_hw_set_unbind(set, ibqp, false);
	rdmastat_ibcounter_clear_qp(ibqp);
	if (counter != seen)
		rdmastat_ibcounter_put(counter);
}

/* The counter that ib_core has locked for the unbind of @ibqp, if it is ours. */
static struct rdma_counter *locked_counter(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	struct rdma_counter *counter;

	lockdep_assert_held(&qps->base->lock);

	counter = rdmastat_retained_by_current(qps->sets);
	if (counter)
		return counter;

	/* A move retains the old counter first, so there has been none. */
	return rdmastat_set_of_counter(qps->sets, ibqp->counter) ? ibqp->counter : NULL;
}

/*
 * ib_core is about to destroy a QP that it found bound, and drops the QP's reference
 * on that counter next. Returns false if the set is not ours.
 */
bool rdmastat_qp_leaving(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	bool live = rdmastat_live(qps->base);
	struct rdma_counter *locked;
	struct rdmastat_qp *qp;

	mutex_lock(&qps->base->lock);
	locked = locked_counter(qps, ibqp);
	qp = rdmastat_qp_find(ibqp);
	mutex_unlock(&qps->base->lock);
	if (!locked)
		return false;

	lockdep_assert_held(&locked->lock);

	/* A move may be waiting for a reader of the set, who needs this lock. */
	mutex_unlock(&locked->lock);
	set_dying(qp, true);

	/*
	 * The lock keeps out ib_core's own queries of the set. While the device is
	 * live our hook answers those, so let them pass: sysfs readers would
	 * otherwise wait for firmware with us.
	 */
	if (!live)
		mutex_lock(&locked->lock);
	leave_set(qps, ibqp, qp, locked);
	if (live)
		mutex_lock(&locked->lock);
	return true;
}

/* Any QP, before firmware loses it. */
void rdmastat_qp_ending(struct rdmastat_qp *qp)
{
	rdmastat_watch_teardown(qp);
	rdmastat_meter_leave(qp);
}

/* The driver has refused that. */
void rdmastat_qp_lives_on(struct rdmastat_qp *qp)
{
	rdmastat_meter_stay(qp);
	rdmastat_watch_resume(qp);
}

/* Stands in for the driver's destroy_qp. */
int rdmastat_qp_destroy(struct rdmastat_qps *qps, struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct rdmastat_hidden_qp hidden;
	struct rdmastat_qp *qp;
	int err;

	rdmastat_restrack_hide_qp(ibqp, &hidden);
	qp = rdmastat_qp_find(ibqp);
	if (qp)
		rdmastat_qp_ending(qp);

	/* If it is still bound after a move, ib_core saw it in no set. */
	if (qp && qp->moved && qp->bound_set && !qp->direct)
		leave_set(qps, ibqp, qp, NULL);

	err = qps->base->driver.destroy_qp(ibqp, udata);
	if (err) {
		set_dying(qp, false);
		if (qp)
			rdmastat_qp_lives_on(qp);
		rdmastat_restrack_restore_qp(ibqp, &hidden);
		return err;
	}

	rdmastat_restrack_forget_qp(&hidden);
	if (qp)
		rdmastat_qp_forget(qp);
	return 0;
}
