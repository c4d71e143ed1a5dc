// SPDX-License-Identifier: GPL-2.0
/* What the administrator sets: auto mode, binds by hand and optional counters. */
#include <linux/bitmap.h>

#include "../ib/restrack.h"
#include "../lib/refuse.h"
#include "bind.h"
#include "optional.h"
#include "pin.h"
#include "place.h"
#include "settings.h"
#include "snapshot.h"

#define AUTO_MODE_MASKS	(RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID)

/* Owners' own sets are not the administrator's, and restrict nothing. */
static bool has_bound_qps(const struct rdmastat_port_sets *of_port)
{
	const struct rdmastat_set *set;

	list_for_each_entry(set, &of_port->list, port_node)
		if (set->num_qps && !rdmastat_set_is_owners(set))
			return true;
	return false;
}

enum rdma_nl_counter_mode rdmastat_settings_mode(const struct rdmastat_view *view,
						 struct rdmastat_auto_mode *mode)
{
	struct rdmastat_sets *sets = view->sets;
	bool bound;

	mutex_lock(&sets->base->lock);
	*mode = sets->ports[view->port].auto_mode;
	bound = has_bound_qps(&sets->ports[view->port]);
	mutex_unlock(&sets->base->lock);

	if (mode->mask)
		return RDMA_COUNTER_MODE_AUTO;
	return bound ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_NONE;
}

static int set_mode(const struct rdmastat_view *view, struct rdmastat_auto_mode mode,
		    struct netlink_ext_ack *extack)
{
	struct rdmastat_port_sets *of_port = &view->sets->ports[view->port];
	struct rdmastat_base *base = view->sets->base;
	int err = 0;

	if (!of_port->port->stock.stats && !view->sets->backend)
		return refuse(extack, -EOPNOTSUPP, "The port has no counter sets");
	if (mode.mask & ~AUTO_MODE_MASKS)
		return refuse(extack, -EINVAL, "Auto mode groups by type and pid only");

	mutex_lock(&base->lock);
	if (mode.mask && has_bound_qps(of_port) &&
	    (mode.mask != of_port->auto_mode.mask || mode.opcnt != of_port->auto_mode.opcnt))
		err = refuse(extack, -EBUSY, "Auto mode cannot change while QPs are bound");
	else
		of_port->auto_mode = mode;
	mutex_unlock(&base->lock);
	return err;
}

static bool on_other_port(const struct rdmastat_qp *qp, u32 port)
{
	return qp->ibqp->port && qp->ibqp->port != port;
}

static int bind_new(struct rdmastat_qp *qp, u32 port, u32 *id, struct netlink_ext_ack *extack)
{
	struct rdmastat_grouping by_hand = { .manual = true, .mode.opcnt = true };

	if (on_other_port(qp, port))
		return refuse(extack, -EINVAL, "The QP is on another port");
	if (rdmastat_qp_is_bound(qp))
		return refuse(extack, -ENOMEM, "The QP is bound already");
	if (rdmastat_bind_to_group(qp, port, by_hand))
		return refuse(extack, -ENOMEM, "The device has no set left, or cannot bind the QP");

	*id = qp->bound_set->id;
	return 0;
}

static int bind_to_set(struct rdmastat_qp *qp, struct rdmastat_set *set,
		       struct netlink_ext_ack *extack)
{
	int err;

	if (!set)
		return refuse(extack, -ENOENT, "No such counter set");
	if (!rdmastat_set_is_owners(set) && set->kernel != rdma_is_kernel_res(&qp->ibqp->res))
		return refuse(extack, -EINVAL, "A set cannot mix kernel and user QPs");
	if (set->key.port != qp->ibqp->port)
		return refuse(extack, -EINVAL, "The QP is not on the set's port");
	if (set->key.usage->owner.cookie != qp->usage->owner.cookie)
		return refuse(extack, -EINVAL, "A set cannot mix network namespaces");
	if (rdmastat_qp_is_bound(qp))
		return refuse(extack, -EINVAL, "The QP is bound already");

	err = rdmastat_bind_move(qp, set);
	return err ? refuse(extack, err, "The driver cannot bind the QP") : 0;
}

static int bind_to_id(const struct rdmastat_view *view, struct rdmastat_qp *qp, u32 id,
		      struct netlink_ext_ack *extack)
{
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_set *set;
	int err;

	mutex_lock(&base->lock);
	set = rdmastat_set_get(rdmastat_set_find(view, id));
	mutex_unlock(&base->lock);

	/* Its owner keeps what it has counted until now. */
	if (set && set->key.usage != qp->usage)
		rdmastat_refresh_set(view, id);
	err = bind_to_set(qp, set, extack);

	mutex_lock(&base->lock);
	rdmastat_set_put(set);
	mutex_unlock(&base->lock);
	return err;
}

static int leave_set(struct rdmastat_qp *qp, u32 port, u32 id, struct netlink_ext_ack *extack)
{
	int err;

	if (on_other_port(qp, port))
		return refuse(extack, -EINVAL, "The QP is on another port");
	if (!qp->bound_set || qp->bound_set->id != id ||
	    (!rdmastat_qp_is_bound(qp) && rdmastat_owner_is_job(&qp->usage->owner)))
		return refuse(extack, -EINVAL, "The QP is not in that set");
	if (!rdmastat_qp_is_bound(qp))
		return refuse(extack, -EINVAL, "A QP cannot leave its network namespace's own set");

	err = rdmastat_place_with_owner(qp, qp->bound_set->key.port);
	return err ? refuse(extack, err, "The driver cannot unbind the QP") : 0;
}

static int move_qp(const struct rdmastat_view *view, struct ib_qp *ibqp,
		   struct rdmastat_change *change, struct netlink_ext_ack *extack)
{
	struct rdmastat_qp *qp = rdmastat_qp_track(view->qps, ibqp, NULL);
	int err;

	if (!qp)
		return -ENOMEM;
	if (!rdmastat_view_sees(view, &qp->usage->owner) || !rdmastat_qp_pin(qp))
		return refuse(extack, -ENOENT, "No such QP");

	if (qp->direct)
		err = refuse(extack, -EBUSY, "The QP's application drives it past the driver");
	else if (change->binding == RDMASTAT_BIND_NEW)
		err = bind_new(qp, view->port, &change->id, extack);
	else if (change->binding == RDMASTAT_BIND)
		err = bind_to_id(view, qp, change->id, extack);
	else
		err = leave_set(qp, view->port, change->id, extack);
	rdmastat_qp_unpin(qp);
	return err;
}

static int change_binding(const struct rdmastat_view *view, struct rdmastat_change *change,
			  struct netlink_ext_ack *extack)
{
	struct ib_qp *ibqp;
	int err;

	if (change->binding == RDMASTAT_KEEP_BINDING)
		return 0;
	if (change->binding == RDMASTAT_SET_MODE)
		return set_mode(view, change->mode, extack);

	if (view->sets->ports[view->port].auto_mode.mask)
		return refuse(extack, -EINVAL, "The port is in auto mode");
	if (!view->sets->backend)
		return refuse(extack, -EOPNOTSUPP, "The port has no counter sets");

	ibqp = rdmastat_restrack_get_qp(view->ibdev, change->qpn);
	if (!ibqp)
		return refuse(extack, -ENOENT, "No such QP");

	err = move_qp(view, ibqp, change, extack);
	rdma_restrack_put(&ibqp->res);
	return err;
}

static int switch_optional(struct rdmastat_port *port, const struct rdmastat_change *change,
			   unsigned long *enabled, unsigned long *switched,
			   struct netlink_ext_ack *extack)
{
	const struct rdmastat_layout *layout = port->layout;
	unsigned int i, index;
	int err;

	if (!layout->num)
		return refuse(extack, -EINVAL, "The port has no counters");

	for (i = 0; i < change->num_optional; i++) {
		index = change->optional[i];
		if (index >= layout->num || layout->slots[index].absent ||
		    !rdmastat_layout_optional(layout, index))
			return refuse(extack, -EINVAL, "No such optional counter");
		__set_bit(index, enabled);
	}

	err = rdmastat_optional_apply(port, enabled, switched);
	if (err == -EBUSY && READ_ONCE(port->metered))
		return refuse(extack, err,
			      "owner-bytes is on, and would hide packets from that counter");
	if (err)
		return refuse(extack, err, "The driver cannot switch a counter; none has changed");
	return 0;
}

/* Called with the device's config_lock held. */
int rdmastat_settings_change(const struct rdmastat_view *view, struct rdmastat_change *change,
			     struct netlink_ext_ack *extack)
{
	struct rdmastat_port *port = view->sets->ports[view->port].port;
	unsigned long *enabled, *switched;
	int err = -ENOMEM;

	if (!rdmastat_view_is_host(view) &&
	    (change->optional || change->binding == RDMASTAT_SET_MODE || view->sets->left_to_stock))
		return refuse(extack, -EPERM, "Only the host's network namespace may change that");
	if (!change->optional)
		return change_binding(view, change, extack);

	enabled = bitmap_zalloc(port->layout->num, GFP_KERNEL);
	switched = bitmap_zalloc(port->layout->num, GFP_KERNEL);
	if (!enabled || !switched)
		goto out;

	/* Counters go first, since they can be switched back and a bind cannot. */
	err = switch_optional(port, change, enabled, switched, extack);
	if (!err)
		err = change_binding(view, change, extack);
	if (err)
		rdmastat_optional_undo(port, switched);
out:
	bitmap_free(enabled);
	bitmap_free(switched);
	return err;
}
