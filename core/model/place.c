// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding where a QP belongs: in its verbs, and by a rescan for those that are
 * older than their sets or have waited for one. Nothing here can fail a verb.
 */
#include <compat/counter.h>

#include "adopt.h"
#include "bind.h"
#include "direct_adopt.h"
#include "meter.h"
#include "pin.h"
#include "place.h"

#define CAN_HAVE_TRAFFIC \
	(BIT(IB_QPS_RTR) | BIT(IB_QPS_RTS) | BIT(IB_QPS_SQD) | BIT(IB_QPS_SQE))

/* Hardware sets need no provider, and a wait for firmware must not hold one up. */
static void hold_backend(struct rdmastat_qps *qps)
{
	if (!rdmastat_sets_in_hardware(qps->sets))
		down_read(&qps->base->provider.rwsem);
}

static void release_backend(struct rdmastat_qps *qps)
{
	if (!rdmastat_sets_in_hardware(qps->sets))
		up_read(&qps->base->provider.rwsem);
}

static bool may_bind(const struct rdmastat_qps *qps)
{
	return rdmastat_live(qps->base) && qps->sets->backend;
}

static bool is_user_qp(struct ib_qp *ibqp)
{
	return !rdma_is_kernel_res(&ibqp->res) && rdma_restrack_is_tracked(&ibqp->res);
}

static bool moves_to(const struct ib_qp_attr *attr, int mask, enum ib_qp_state state)
{
	return (mask & IB_QP_STATE) && attr->qp_state == state;
}

/* It is in no live set of its owner's, and needs one or is in another's. */
static bool misplaced(const struct rdmastat_qp *qp)
{
	const struct rdmastat_set *set = qp->bound_set;

	if (qp->direct || READ_ONCE(qp->elsewhere))
		return false;
	if (!set)
		return !rdmastat_qp_is_hosts(qp);
	if (READ_ONCE(set->lost))
		return true;
	return set->key.usage != qp->usage &&
	       !(set->mixed && rdmastat_owner_is_job(&qp->usage->owner));
}

static void miss(struct rdmastat_qp *qp, u32 port)
{
	mutex_lock(&qp->qps->base->lock);
	rdmastat_qp_miss(qp, port);
	mutex_unlock(&qp->qps->base->lock);
}

/* Bind a user's QP as auto mode says. Fails if that is off. */
static int place_by_mode(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_grouping grouping = {};

	mutex_lock(&qp->qps->base->lock);
	grouping.mode = qp->qps->sets->ports[port].auto_mode;
	mutex_unlock(&qp->qps->base->lock);
	if (!grouping.mode.mask || !is_user_qp(qp->ibqp))
		return -ENOENT;

	if (grouping.mode.mask & RDMA_COUNTER_MASK_QP_TYPE)
		grouping.qp_type = qp->ibqp->qp_type;
	if (grouping.mode.mask & RDMA_COUNTER_MASK_PID)
		grouping.pid = task_pid_nr(qp->ibqp->res.task);
	return rdmastat_bind_to_group(qp, port, grouping);
}

static int bind_to_owner(struct rdmastat_qp *qp, u32 port)
{
	int err = rdmastat_bind_to_group(qp, port, (struct rdmastat_grouping){});
	bool ungrouped;

	/* We say the first when there is no room, and firmware the second. */
	if (err != -ENOSPC && err != -ENOMEM)
		return err;

	mutex_lock(&qp->qps->base->lock);
	ungrouped = rdmastat_set_ungroup_one(&qp->usage->ports[port], qp->bound_set);
	mutex_unlock(&qp->qps->base->lock);
	return ungrouped ? rdmastat_bind_to_group(qp, port, (struct rdmastat_grouping){}) : err;
}

/*
 * Put @qp where it belongs when nothing else claims it: in its owner's set, or for
 * the host in none. Fails only if it cannot leave the set that it is in.
 */
int rdmastat_place_with_owner(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_sets *sets = qp->qps->sets;
	unsigned int round = READ_ONCE(sets->round);
	int why, err;

	if (rdmastat_qp_is_hosts(qp))
		return rdmastat_bind_move(qp, NULL);

	why = bind_to_owner(qp, port);
	if (!why)
		return 0;

	err = rdmastat_bind_move(qp, NULL);
	if (err && qp->bound_set->key.usage == qp->usage)
		return err;

	dev_warn_once(&sets->base->ibdev->dev,
		      "rdmastat: no set for a QP (%pe), see \"rdmastat owner\"\n", ERR_PTR(why));
	mutex_lock(&sets->base->lock);
	rdmastat_qp_miss(qp, port);
	if (round != sets->round)
		rdmastat_sets_wake_waiters(sets);
	mutex_unlock(&sets->base->lock);
	return err;
}

/* Bind a QP on its way from RESET to INIT, which costs no firmware command. */
static void place_at_init(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_sets *sets = qp->qps->sets;

	if (!rdmastat_is_port(sets->base, port) || !may_bind(qp->qps) || qp->direct)
		return;
	if (rdmastat_qp_is_bound(qp) && !misplaced(qp))
		return;
	if (!qp->bound_set && rdmastat_qp_is_hosts(qp) &&
	    !(is_user_qp(qp->ibqp) && READ_ONCE(sets->ports[port].auto_mode.mask)))
		return;
	if (sets->backend->hardware && !rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET)))
		return;
	if (place_by_mode(qp, port))
		rdmastat_place_with_owner(qp, port);
}

/* Whether hardware would move a QP that is past RESET at once. */
static bool ready_to_move(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_set_key key = { .usage = qp->usage, .port = port };
	struct rdmastat_sets *sets = qp->qps->sets;
	bool in_vain;

	mutex_lock(&sets->base->lock);
	in_vain = qp->has_missed && !qp->bound_set && !rdmastat_set_available(sets, &key);
	mutex_unlock(&sets->base->lock);
	return !in_vain && rdmastat_bind_in_state(qp, BIT(IB_QPS_RTS));
}

/*
 * Bind a QP that is past RESET. Hardware would put that off until RTS, where a
 * failure would be the application's, so we wait for RTS ourselves.
 */
static void place_running(struct rdmastat_qp *qp, u32 port, bool in_rts)
{
	bool was_auto = qp->bound_set && qp->bound_set->key.grouping.mode.mask;
	struct rdmastat_sets *sets = qp->qps->sets;

	if (!rdmastat_is_port(sets->base, port) || !may_bind(qp->qps) || !misplaced(qp))
		return;

	if (!sets->backend->hardware || in_rts || ready_to_move(qp, port)) {
		if (!was_auto || place_by_mode(qp, port))
			rdmastat_place_with_owner(qp, port);
	} else if (BIT(qp->state) & CAN_HAVE_TRAFFIC && !rdmastat_qp_is_hosts(qp)) {
		mutex_lock(&sets->base->lock);
		rdmastat_qp_wait(qp, port);
		mutex_unlock(&sets->base->lock);
	}
}

static struct rdmastat_qp *track(struct rdmastat_qps *qps, struct ib_qp *ibqp,
				 struct task_struct *creator)
{
	struct rdmastat_qp *qp = rdmastat_qp_track(qps, ibqp, creator);

	if (!qp) {
		mutex_lock(&qps->base->lock);
		qps->sets->usages->owner_unknown = true;
		mutex_unlock(&qps->base->lock);
		rdmastat_fault(qps->base, RDMASTAT_FAULT_NO_MEMORY);
	}
	return qp;
}

void rdmastat_qp_created(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	/* Such a QP has no port or state, and receives through WQs, which cannot be bound. */
	bool rss = ibqp->rwq_ind_tbl;
	struct rdmastat_qp *qp;

	rdmastat_qp_unhash(ibqp);
	if (rdmastat_closing(qps->base) || !(rss || rdma_restrack_is_tracked(&ibqp->res)))
		return;

	/* For a user's QP, the first modify_qp can try again. */
	if (is_user_qp(ibqp) && !rss)
		qp = rdmastat_qp_track(qps, ibqp, current);
	else
		qp = track(qps, ibqp, current);
	if (!qp)
		return;

	qp->state = IB_QPS_RESET;
	qp->described = true;
	qp->connection.state = IB_QPS_RESET;
	qp->connection.created = ktime_get();
	if (rss && !rdmastat_qp_is_hosts(qp) && rdmastat_is_port(qps->base, 1))
		miss(qp, 1);
}

/* The record of a QP that is about to be modified, or NULL. */
struct rdmastat_qp *rdmastat_qp_of_verb(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp;

	/* A draining device binds nothing, but an unload needs to know each QP's state. */
	if (READ_ONCE(qps->base->state) == RDMASTAT_CLOSING || ibqp->rwq_ind_tbl)
		return NULL;

	qp = is_user_qp(ibqp) ? track(qps, ibqp, NULL) : rdmastat_qp_find(ibqp);

	/* ib_core may have seen its auto mode on, just before we claimed that. */
	if (qp && rdmastat_sets_in_hardware(qps->sets))
		rdmastat_adopt_set_of(qp);
	return qp;
}

/* If this returns a record, rdmastat_qp_modified() must follow the verb. */
struct rdmastat_qp *rdmastat_qp_modifying(struct rdmastat_qps *qps, struct ib_qp *ibqp,
					  const struct ib_qp_attr *attr, int mask)
{
	struct rdmastat_qp *qp = rdmastat_qp_of_verb(qps, ibqp);

	if (!qp)
		return NULL;

	hold_backend(qps);
	mutex_lock(&qp->lock);
	if (moves_to(attr, mask, IB_QPS_INIT) && (mask & IB_QP_PORT))
		place_at_init(qp, attr->port_num);
	qp->overlapped = qp->modifying++;
	mutex_unlock(&qp->lock);
	release_backend(qps);
	return qp;
}

/* @context is the caller's, or NULL for the kernel. */
void rdmastat_qp_modified(struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask,
			  const struct ib_ucontext *context, int err)
{
	u32 port = !err && (mask & IB_QP_PORT) ? attr->port_num : qp->ibqp->port;
	bool reset = !err && moves_to(attr, mask, IB_QPS_RESET);
	bool rts = !err && moves_to(attr, mask, IB_QPS_RTS);
	struct rdmastat_qps *qps = qp->qps;

	hold_backend(qps);
	mutex_lock(&qp->lock);
	qp->modifying--;
	if (err || qp->overlapped)
		qp->state = RDMASTAT_QPS_UNKNOWN;
	else if (mask & IB_QP_STATE)
		qp->state = attr->qp_state;
	if (reset)
		WRITE_ONCE(qp->scratch, 0);
	if (rdmastat_is_port(qps->base, port))
		WRITE_ONCE(qp->port, port);

	if (reset && qp->direct && !rdmastat_direct_confirm_reset(qp))
		qp->state = RDMASTAT_QPS_UNKNOWN;
	/* It must not stay bound without a port: see rdmastat_qp_may_query(). */
	if (err && !qp->port && !qp->modifying && !qp->direct && qp->bound_set &&
	    !qp->bound_set->key.grouping.manual)
		rdmastat_bind_move(qp, NULL);
	if ((reset || rts) && !qp->modifying &&
	    rcu_access_pointer(qp->counting_set) != qp->bound_set) {
		mutex_lock(&qps->base->lock);
		rdmastat_qp_commit_move(qp);
		mutex_unlock(&qps->base->lock);
	}

	place_running(qp, port, rts && !qp->modifying);
	if (context && rdmastat_is_xrc_target(qp->ibqp)) {
		mutex_lock(&qps->base->lock);
		rdmastat_qp_set_context(qp, context);
		mutex_unlock(&qps->base->lock);
	}
	mutex_unlock(&qp->lock);
	release_backend(qps);
	rdmastat_meter_join(qp);
}

/*
 * The same after an application's own command, of which the driver knows nothing. It
 * learns a QP's state when it is asked for that, as it is before each move but in RESET.
 */
void rdmastat_qp_bypassed(struct rdmastat_qp *qp, enum ib_qp_state state, int err)
{
	struct rdmastat_base *base = qp->qps->base;

	mutex_lock(&qp->lock);
	qp->modifying--;
	qp->state = err || qp->overlapped || state == IB_QPS_RESET ? RDMASTAT_QPS_UNKNOWN : state;

	mutex_lock(&base->lock);
	if (!err && state == IB_QPS_RESET && !qp->direct) {
		rdmastat_qp_link(qp, qp->bound_set);
		rdmastat_qp_commit_move(qp);
	} else if (qp->direct && qp->located && !qp->modifying &&
		   qp->connection.state == IB_QPS_RESET) {
		rdmastat_qp_reset_direct(qp);
	}
	mutex_unlock(&base->lock);

	if (!err && state != IB_QPS_RESET && !qp->direct && qp->ibqp->port) {
		if (state == IB_QPS_RTS && may_bind(qp->qps))
			rdmastat_bind_catch_up(qp);
		place_running(qp, qp->port, false);
	}
	mutex_unlock(&qp->lock);
}

/* A QP that has no uobject hides its destroy from us on most kernels: see pin.c. */
bool rdmastat_place_may_touch(const struct rdmastat_qp *qp)
{
	return COMPAT_RESTRACK_PINS_QP || qp->ibqp->uobject ||
	       !rdmastat_sets_in_hardware(qp->qps->sets);
}

static void place_old(struct rdmastat_qp *qp)
{
	u32 port = qp->ibqp->port;

	if (qp->direct)
		return;

	/* From RESET, its own verb places it. */
	if (!rdmastat_is_port(qp->qps->base, port) || qp->lost_a_set || qp->state == IB_QPS_RESET)
		return;

	if (qp->ownerless || (misplaced(qp) && !rdmastat_place_may_touch(qp)))
		miss(qp, port);
	else
		place_running(qp, port, false);
}

/* Returns the record of @ibqp, which the caller holds, unless @jobs says to pass over it. */
struct rdmastat_qp *rdmastat_place_running(struct rdmastat_qps *qps, struct ib_qp *ibqp, bool jobs)
{
	struct rdmastat_qp *qp;

	hold_backend(qps);
	qp = rdmastat_live(qps->base) ? track(qps, ibqp, NULL) : NULL;
	if (qp && rdmastat_owner_is_job(&qp->usage->owner) != jobs)
		qp = NULL;
	if (qp && may_bind(qps) && rdmastat_qp_pin(qp)) {
		place_old(qp);
		rdmastat_qp_unpin(qp);
	}
	release_backend(qps);
	return qp;
}
