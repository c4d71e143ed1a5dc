// SPDX-License-Identifier: GPL-2.0
/* Binding as the administrator asks: auto mode, and by hand. */
#include "admin.h"
#include "attach/restrack.h"
#include "bind.h"
#include "pin.h"
#include "refuse.h"

#define AUTO_MODE_MASKS	(RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID)

/* Namespaces' own sets are not the administrator's, and restrict nothing. */
static bool has_bound_qps(const struct rdmastat_port *port)
{
	const struct rdmastat_set *set;

	list_for_each_entry(set, &port->sets, port_node)
		if (set->num_qps && !rdmastat_key_is_netns(&set->key))
			return true;
	return false;
}

enum rdma_nl_counter_mode rdmastat_admin_get_mode(struct rdmastat_port *port,
						  struct rdmastat_auto_mode *mode)
{
	bool bound;

	mutex_lock(&port->dev->lock);
	*mode = port->auto_mode;
	bound = has_bound_qps(port);
	mutex_unlock(&port->dev->lock);

	if (mode->mask)
		return RDMA_COUNTER_MODE_AUTO;
	return bound ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_NONE;
}

int rdmastat_admin_set_auto(struct rdmastat_port *port,
			    struct rdmastat_auto_mode mode,
			    struct netlink_ext_ack *extack)
{
	struct rdmastat_device *dev = port->dev;
	int err = 0;

	if (!port->books.stats && dev->sets_kind == RDMASTAT_SETS_NONE)
		return refuse(extack, -EOPNOTSUPP, "The port has no counter sets");
	if (mode.mask & ~AUTO_MODE_MASKS)
		return refuse(extack, -EINVAL, "Auto mode groups by type and pid only");

	mutex_lock(&dev->lock);
	if (mode.mask && has_bound_qps(port) &&
	    (mode.mask != port->auto_mode.mask || mode.opcnt != port->auto_mode.opcnt))
		err = refuse(extack, -EBUSY, "Auto mode cannot change while QPs are bound");
	else
		port->auto_mode = mode;
	mutex_unlock(&dev->lock);
	return err;
}

static void unlock_qp(struct rdmastat_port *port, struct rdmastat_qp *qp)
{
	rdmastat_qp_unpin(port->dev, qp);
	rdma_restrack_put(&qp->ibqp->res);
}

static struct rdmastat_qp *lock_qp(struct rdmastat_port *port, u32 qpn,
				   struct netlink_ext_ack *extack)
{
	struct rdmastat_device *dev = port->dev;
	struct rdmastat_qp *qp;
	struct ib_qp *ibqp;

	if (port->auto_mode.mask)
		return ERR_PTR(refuse(extack, -EINVAL, "The port is in auto mode"));
	if (dev->sets_kind == RDMASTAT_SETS_NONE)
		return ERR_PTR(refuse(extack, -EOPNOTSUPP, "The port has no counter sets"));

	ibqp = rdmastat_restrack_get_qp(dev, qpn);
	if (!ibqp)
		return ERR_PTR(refuse(extack, -ENOENT, "No such QP"));

	qp = rdmastat_qp_track(dev, ibqp);
	if (qp && rdmastat_qp_pin(dev, qp))
		return qp;

	rdma_restrack_put(&ibqp->res);
	return ERR_PTR(qp ? refuse(extack, -ENOENT, "No such QP") : -ENOMEM);
}

static bool on_other_port(const struct rdmastat_qp *qp, const struct rdmastat_port *port)
{
	return qp->ibqp->port && qp->ibqp->port != port->num;
}

static bool bound(const struct rdmastat_qp *qp)
{
	return qp->set && !rdmastat_key_is_netns(&qp->set->key);
}

int rdmastat_admin_bind_new(struct rdmastat_port *port, u32 qpn, u32 *id,
			    struct netlink_ext_ack *extack)
{
	struct rdmastat_set_key key = { .port = port, .manual = true, .mode.opcnt = true };
	struct rdmastat_qp *qp = lock_qp(port, qpn, extack);
	int err = 0;

	if (IS_ERR(qp))
		return PTR_ERR(qp);

	key.account = qp->account;
	if (on_other_port(qp, port))
		err = refuse(extack, -EINVAL, "The QP is on another port");
	else if (bound(qp))
		err = refuse(extack, -ENOMEM, "The QP is bound already");
	else if (rdmastat_bind_to_key(qp, &key))
		err = refuse(extack, -ENOMEM, "The device has no set left, or cannot bind the QP");
	else
		*id = qp->set->id;
	unlock_qp(port, qp);
	return err;
}

static int bind_existing(struct rdmastat_qp *qp, struct rdmastat_set *set,
			 struct netlink_ext_ack *extack)
{
	int err;

	if (!set)
		return refuse(extack, -ENOENT, "No such counter set");
	if (set->kernel != rdma_is_kernel_res(&qp->ibqp->res))
		return refuse(extack, -EINVAL, "A set cannot mix kernel and user QPs");
	if (set->key.port->num != qp->ibqp->port)
		return refuse(extack, -EINVAL, "The QP is not on the set's port");
	if (set->key.account != qp->account)
		return refuse(extack, -EINVAL, "A set cannot mix network namespaces");
	if (bound(qp))
		return refuse(extack, -EINVAL, "The QP is bound already");

	err = rdmastat_bind_move(qp, set);
	return err ? refuse(extack, err, "The driver cannot bind the QP") : 0;
}

int rdmastat_admin_bind(struct rdmastat_port *port, u32 qpn, u32 id,
			struct netlink_ext_ack *extack)
{
	struct rdmastat_qp *qp = lock_qp(port, qpn, extack);
	struct rdmastat_device *dev = port->dev;
	struct rdmastat_set *set;
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);

	mutex_lock(&dev->lock);
	set = rdmastat_set_get(rdmastat_set_find_listed(dev, id));
	mutex_unlock(&dev->lock);

	err = bind_existing(qp, set, extack);
	unlock_qp(port, qp);

	mutex_lock(&dev->lock);
	rdmastat_set_put(set);
	mutex_unlock(&dev->lock);
	return err;
}

int rdmastat_admin_unbind(struct rdmastat_port *port, u32 qpn, u32 id,
			  struct netlink_ext_ack *extack)
{
	struct rdmastat_qp *qp = lock_qp(port, qpn, extack);
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);

	if (on_other_port(qp, port)) {
		err = refuse(extack, -EINVAL, "The QP is on another port");
	} else if (!qp->set || qp->set->id != id) {
		err = refuse(extack, -EINVAL, "The QP is not in that set");
	} else if (!bound(qp)) {
		err = refuse(extack, -EINVAL, "A QP cannot leave its network namespace's own set");
	} else {
		err = rdmastat_bind_home(qp, qp->set->key.port);
		if (err)
			NL_SET_ERR_MSG(extack, "The driver cannot unbind the QP");
	}
	unlock_qp(port, qp);
	return err;
}
