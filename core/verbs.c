// SPDX-License-Identifier: GPL-2.0
/*
 * Following QPs through their verbs, and catching up with those that are older
 * than we are. Nothing here can fail a verb.
 */
#include "adopt.h"
#include "attach/restrack.h"
#include "bind.h"
#include "pin.h"
#include "verbs.h"

static bool is_user_qp(struct ib_qp *ibqp)
{
	return !rdma_is_kernel_res(&ibqp->res) && rdma_restrack_is_tracked(&ibqp->res);
}

static bool moves_to(const struct ib_qp_attr *attr, int mask, enum ib_qp_state state)
{
	return (mask & IB_QP_STATE) && attr->qp_state == state;
}

static bool may_bind(const struct rdmastat_device *dev)
{
	lockdep_assert_held(&dev->binding_rwsem);

	return rdmastat_device_live(dev) && dev->sets_kind != RDMASTAT_SETS_NONE;
}

/* It is in no live set of its own namespace, and needs one or is in another. */
static bool astray(const struct rdmastat_device *dev, const struct rdmastat_qp *qp)
{
	if (qp->set && READ_ONCE(qp->set->lost))
		return true;
	return (qp->set ? qp->set->key.account : dev->host) != qp->account;
}

static struct rdmastat_qp *track(struct rdmastat_device *dev, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp = rdmastat_qp_track(dev, ibqp);

	if (!qp) {
		mutex_lock(&dev->lock);
		dev->blind = true;
		mutex_unlock(&dev->lock);
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
	}
	return qp;
}

/*
 * Bind a QP that is past RESET. Hardware would put that off until RTS, where a
 * failure would be the application's, so we wait for RTS ourselves.
 */
static void take_in(struct rdmastat_device *dev, struct rdmastat_qp *qp, u32 port_num,
		    bool in_rts)
{
	struct rdmastat_port *port = rdmastat_device_port(dev, port_num);
	bool was_auto = qp->set && qp->set->key.mode.mask;

	if (!port || !may_bind(dev) || !astray(dev, qp))
		return;
	if (dev->sets_kind == RDMASTAT_SETS_HARDWARE && !in_rts &&
	    !rdmastat_bind_in_state(qp, BIT(IB_QPS_RTS)))
		return;
	if (!was_auto || rdmastat_bind_auto(qp, port))
		rdmastat_bind_home(qp, port);
}

/* Bind a QP on its way from RESET to INIT, which costs no firmware command. */
static void place(struct rdmastat_device *dev, struct rdmastat_qp *qp, u32 port_num)
{
	struct rdmastat_port *port = rdmastat_device_port(dev, port_num);

	if (!port || !may_bind(dev))
		return;
	if (qp->set && !rdmastat_key_is_netns(&qp->set->key) && !astray(dev, qp))
		return;
	if (!qp->set && qp->account == dev->host && !READ_ONCE(port->auto_mode.mask))
		return;
	if (dev->sets_kind == RDMASTAT_SETS_HARDWARE &&
	    !rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET)))
		return;
	if (rdmastat_bind_auto(qp, port))
		rdmastat_bind_home(qp, port);
}

void rdmastat_qp_created(struct rdmastat_device *dev, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp;

	if (READ_ONCE(dev->state) == RDMASTAT_CLOSING)
		return;

	/* If this fails, the first modify_qp tries again. */
	qp = is_user_qp(ibqp) ? rdmastat_qp_track(dev, ibqp) : NULL;
	if (qp)
		qp->in_reset = true;
}

/* If this returns a record, rdmastat_qp_modified() must follow the verb. */
struct rdmastat_qp *rdmastat_qp_modifying(struct rdmastat_device *dev,
					  struct ib_qp *ibqp,
					  const struct ib_qp_attr *attr, int mask)
{
	struct rdmastat_qp *qp;

	if (READ_ONCE(dev->state) == RDMASTAT_CLOSING)
		return NULL;

	qp = is_user_qp(ibqp) ? track(dev, ibqp) : rdmastat_qp_find(ibqp);
	if (!qp)
		return NULL;

	/* ib_core may have seen its auto mode on, just before we took that. */
	rdmastat_adopt_set_of(dev, qp);

	down_read(&dev->binding_rwsem);
	mutex_lock(&qp->lock);
	if (is_user_qp(ibqp) && moves_to(attr, mask, IB_QPS_INIT) && (mask & IB_QP_PORT))
		place(dev, qp, attr->port_num);
	qp->modifying++;
	mutex_unlock(&qp->lock);
	up_read(&dev->binding_rwsem);
	return qp;
}

void rdmastat_qp_modified(struct rdmastat_device *dev, struct rdmastat_qp *qp,
			  const struct ib_qp_attr *attr, int mask, int err)
{
	bool reset = !err && moves_to(attr, mask, IB_QPS_RESET);
	bool rts = !err && moves_to(attr, mask, IB_QPS_RTS);

	down_read(&dev->binding_rwsem);
	mutex_lock(&qp->lock);
	qp->in_reset = !--qp->modifying && reset;

	if ((reset || rts) && !qp->modifying && rcu_access_pointer(qp->counted) != qp->set) {
		mutex_lock(&dev->lock);
		rdmastat_qp_settle(qp);
		mutex_unlock(&dev->lock);
	}

	if (rts || !(mask & IB_QP_STATE) || dev->sets_kind == RDMASTAT_SETS_SOFTWARE)
		take_in(dev, qp, !err && (mask & IB_QP_PORT) ? attr->port_num : qp->ibqp->port,
			rts && !qp->modifying);
	mutex_unlock(&qp->lock);
	up_read(&dev->binding_rwsem);
}

static void take_in_running(struct rdmastat_device *dev, struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp;

	down_read(&dev->binding_rwsem);
	qp = may_bind(dev) && is_user_qp(ibqp) ? track(dev, ibqp) : NULL;
	if (qp && rdmastat_qp_pin(dev, qp)) {
		if (!qp->lost_a_set)
			take_in(dev, qp, ibqp->port, false);
		rdmastat_qp_unpin(dev, qp);
	}
	up_read(&dev->binding_rwsem);
}

/* Give the running jobs of other namespaces their sets. */
void rdmastat_take_in_work(struct work_struct *work)
{
	struct rdmastat_device *dev = container_of(work, struct rdmastat_device, take_in);
	struct ib_qp *ibqp;
	unsigned long id;

	if (READ_ONCE(dev->sets_kind) == RDMASTAT_SETS_NONE)
		return;

	for (id = 0; (ibqp = rdmastat_restrack_next_qp(dev, &id)); id++) {
		take_in_running(dev, ibqp);
		rdma_restrack_put(&ibqp->res);
		cond_resched();
	}
}
