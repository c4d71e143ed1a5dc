// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding where a QP belongs: in its verbs, and by a rescan for those that are
 * older than their sets. Nothing here can fail a verb.
 */
#include "../ib/restrack.h"
#include "adopt.h"
#include "bind.h"
#include "pin.h"
#include "place.h"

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

	if (!set)
		return !rdmastat_qp_is_hosts(qp);
	return READ_ONCE(set->lost) || set->key.usage != qp->usage;
}

/* Bind a user's QP as auto mode says. Fails if that is off. */
static int place_by_mode(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_grouping grouping = {};

	mutex_lock(&qp->qps->base->lock);
	grouping.mode = qp->qps->sets->ports[port].auto_mode;
	mutex_unlock(&qp->qps->base->lock);
	if (!grouping.mode.mask)
		return -ENOENT;

	if (grouping.mode.mask & RDMA_COUNTER_MASK_QP_TYPE)
		grouping.qp_type = qp->ibqp->qp_type;
	if (grouping.mode.mask & RDMA_COUNTER_MASK_PID)
		grouping.pid = task_pid_nr(qp->ibqp->res.task);
	return rdmastat_bind_to_group(qp, port, grouping);
}

/*
 * Put @qp where it belongs when nothing else claims it: in its owner's set, or for
 * the host in none. Fails only if it cannot leave the set that it is in.
 */
int rdmastat_place_with_owner(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_base *base = qp->qps->base;
	int miss, err;

	if (rdmastat_qp_is_hosts(qp))
		return rdmastat_bind_move(qp, NULL);

	miss = rdmastat_bind_to_group(qp, port, (struct rdmastat_grouping){});
	if (!miss)
		return 0;

	err = rdmastat_bind_move(qp, NULL);
	if (err && qp->bound_set->key.usage == qp->usage)
		return err;

	dev_warn_once(&base->ibdev->dev,
		      "rdmastat: no set for a QP of another namespace (%pe), see \"rdmastat netns\"\n",
		      ERR_PTR(miss));
	mutex_lock(&base->lock);
	rdmastat_qp_miss(qp, port);
	mutex_unlock(&base->lock);
	return err;
}

/* Bind a QP on its way from RESET to INIT, which costs no firmware command. */
static void place_at_init(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_sets *sets = qp->qps->sets;

	if (!rdmastat_is_port(sets->base, port) || !may_bind(qp->qps))
		return;
	if (rdmastat_qp_is_bound(qp) && !misplaced(qp))
		return;
	if (!qp->bound_set && rdmastat_qp_is_hosts(qp) &&
	    !READ_ONCE(sets->ports[port].auto_mode.mask))
		return;
	if (sets->backend->hardware && !rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET)))
		return;
	if (place_by_mode(qp, port))
		rdmastat_place_with_owner(qp, port);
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
	if (sets->backend->hardware && !in_rts && !rdmastat_bind_in_state(qp, BIT(IB_QPS_RTS)))
		return;
	if (!was_auto || place_by_mode(qp, port))
		rdmastat_place_with_owner(qp, port);
}

static struct rdmastat_qp *track(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp = rdmastat_qp_track(qps, ibqp);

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
	struct rdmastat_qp *qp;

	if (rdmastat_closing(qps->base) || !is_user_qp(ibqp))
		return;

	/* If this fails, the first modify_qp tries again. */
	qp = rdmastat_qp_track(qps, ibqp);
	if (qp)
		qp->in_reset = true;
}

/* If this returns a record, rdmastat_qp_modified() must follow the verb. */
struct rdmastat_qp *rdmastat_qp_modifying(struct rdmastat_qps *qps, struct ib_qp *ibqp,
					  const struct ib_qp_attr *attr, int mask)
{
	struct rdmastat_qp *qp;

	if (rdmastat_closing(qps->base))
		return NULL;

	qp = is_user_qp(ibqp) ? track(qps, ibqp) : rdmastat_qp_find(ibqp);
	if (!qp)
		return NULL;

	/* ib_core may have seen its auto mode on, just before we claimed that. */
	rdmastat_adopt_set_of(qp);

	hold_backend(qps);
	mutex_lock(&qp->lock);
	if (is_user_qp(ibqp) && moves_to(attr, mask, IB_QPS_INIT) && (mask & IB_QP_PORT))
		place_at_init(qp, attr->port_num);
	qp->modifying++;
	mutex_unlock(&qp->lock);
	release_backend(qps);
	return qp;
}

void rdmastat_qp_modified(struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask,
			  int err)
{
	u32 port = !err && (mask & IB_QP_PORT) ? attr->port_num : qp->ibqp->port;
	bool reset = !err && moves_to(attr, mask, IB_QPS_RESET);
	bool rts = !err && moves_to(attr, mask, IB_QPS_RTS);
	struct rdmastat_qps *qps = qp->qps;

	hold_backend(qps);
	mutex_lock(&qp->lock);
	qp->in_reset = !--qp->modifying && reset;

	if ((reset || rts) && !qp->modifying &&
	    rcu_access_pointer(qp->counting_set) != qp->bound_set) {
		mutex_lock(&qps->base->lock);
		rdmastat_qp_commit_move(qp);
		mutex_unlock(&qps->base->lock);
	}

	if (rts || !(mask & IB_QP_STATE) || !rdmastat_sets_in_hardware(qps->sets))
		place_running(qp, port, rts && !qp->modifying);
	mutex_unlock(&qp->lock);
	release_backend(qps);
}

static void rescan_qp(struct rdmastat_qps *qps, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp;

	hold_backend(qps);
	qp = may_bind(qps) && is_user_qp(ibqp) ? track(qps, ibqp) : NULL;
	if (qp && rdmastat_qp_pin(qp)) {
		if (!qp->lost_a_set)
			place_running(qp, ibqp->port, false);
		rdmastat_qp_unpin(qp);
	}
	release_backend(qps);
}

/* Give the running jobs of other namespaces their sets. */
void rdmastat_rescan_work(struct work_struct *work)
{
	struct rdmastat_qps *qps = container_of(work, struct rdmastat_qps, rescan);
	struct ib_qp *ibqp;
	unsigned long id;

	if (!READ_ONCE(qps->sets->backend))
		return;

	for (id = 0; (ibqp = rdmastat_restrack_next_qp(qps->base->ibdev, &id)); id++) {
		rescan_qp(qps, ibqp);
		rdma_restrack_put(&ibqp->res);
		cond_resched();
	}
}
