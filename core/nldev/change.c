// SPDX-License-Identifier: GPL-2.0
/* "rdma stat set" and "unset", and "rdma stat qp set", "bind" and "unbind". */
#include <linux/bitmap.h>

#include "../admin.h"
#include "../optional.h"
#include "request.h"

static int needs_qp(struct nldev_request *req)
{
	if (!req->attrs.res || nla_get_u32(req->attrs.res) != RDMA_NLDEV_ATTR_RES_QP)
		return refuse(req->extack, -EINVAL, "Only QPs can be bound");
	return 0;
}

/* The reply was allocated before anything changed, and has room for this. */
static int put_binding(struct nldev_request *req, u32 id, u32 qpn)
{
	return nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id) ?:
	       nla_put_u32(req->msg, RDMA_NLDEV_ATTR_RES_LQPN, qpn);
}

static int change_binding(struct nldev_request *req)
{
	struct rdmastat_auto_mode mode = { .opcnt = req->opcnt };
	u32 qpn, id = 0;
	int err;

	if (nla_get_u32(req->attrs.mode) == RDMA_COUNTER_MODE_AUTO) {
		mode.mask = req->attrs.mask ? nla_get_u32(req->attrs.mask) : 0;
		return rdmastat_admin_set_auto(req->port, mode, req->extack);
	}

	if (!req->attrs.qpn)
		return refuse(req->extack, -EINVAL, "A QP number is required");

	qpn = nla_get_u32(req->attrs.qpn);
	if (req->attrs.set_id) {
		id = nla_get_u32(req->attrs.set_id);
		err = rdmastat_admin_bind(req->port, qpn, id, req->extack);
	} else {
		err = rdmastat_admin_bind_new(req->port, qpn, &id, req->extack);
	}
	return err ?: put_binding(req, id, qpn);
}

static int parse_optional(struct nldev_request *req, unsigned long *enabled)
{
	const struct rdmastat_layout *layout = req->port->layout;
	const struct nlattr *attr;
	u32 index;
	int rest;

	if (!layout->num)
		return refuse(req->extack, -EINVAL, "The port has no counters");

	nla_for_each_nested(attr, req->attrs.hwcounters, rest) {
		if (nla_len(attr) != sizeof(u32))
			return refuse(req->extack, -EINVAL, "A counter index must be a u32");

		index = nla_get_u32(attr);
		if (index >= layout->num || layout->slots[index].absent ||
		    !rdmastat_layout_optional(layout, index))
			return refuse(req->extack, -EINVAL, "No such optional counter");
		__set_bit(index, enabled);
	}
	return 0;
}

/* Counters go first, since they can be switched back and a bind cannot. */
static int change_optional_and_binding(struct nldev_request *req)
{
	struct rdmastat_port *port = req->port;
	unsigned int num = port->layout->num;
	unsigned long *before, *after;
	int err = -ENOMEM;

	before = bitmap_zalloc(num, GFP_KERNEL);
	after = bitmap_zalloc(num, GFP_KERNEL);
	if (!before || !after)
		goto out;

	err = parse_optional(req, after);
	if (err)
		goto out;

	bitmap_complement(before, port->tally.stats->is_disabled, num);
	err = rdmastat_optional_apply(port, after);
	if (err) {
		NL_SET_ERR_MSG(req->extack, "The driver cannot switch a counter; none has changed");
	} else if (req->attrs.mode) {
		err = change_binding(req);
		if (err)
			rdmastat_optional_apply(port, before);
	}
out:
	bitmap_free(before);
	bitmap_free(after);
	return err;
}

int nldev_change(struct nldev_request *req)
{
	int err;

	if (!req->port)
		return nldev_needs_port(req);
	if (!req->attrs.mode && !req->attrs.hwcounters)
		return refuse(req->extack, -EINVAL, "A mode or a list of counters is required");
	if (req->attrs.mode && needs_qp(req))
		return -EINVAL;
	if (!req->dev->owns_binding)
		return nldev_forward(req);

	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_SET);
	if (err)
		return err;

	mutex_lock(&req->dev->admin_lock);
	err = req->attrs.hwcounters ? change_optional_and_binding(req) : change_binding(req);
	mutex_unlock(&req->dev->admin_lock);
	return err;
}

int nldev_unbind(struct nldev_request *req)
{
	u32 qpn, id;
	int err;

	if (!req->port)
		return nldev_needs_port(req);
	if (needs_qp(req))
		return -EINVAL;
	if (!req->attrs.set_id || !req->attrs.qpn)
		return refuse(req->extack, -EINVAL, "A counter id and a QP number are required");
	if (!req->dev->owns_binding)
		return nldev_forward(req);

	/* ib_core answers STAT_DEL as STAT_SET. */
	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_SET);
	if (err)
		return err;

	id = nla_get_u32(req->attrs.set_id);
	qpn = nla_get_u32(req->attrs.qpn);
	mutex_lock(&req->dev->admin_lock);
	err = rdmastat_admin_unbind(req->port, qpn, id, req->extack);
	mutex_unlock(&req->dev->admin_lock);
	return err ?: put_binding(req, id, qpn);
}
