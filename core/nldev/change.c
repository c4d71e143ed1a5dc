// SPDX-License-Identifier: GPL-2.0
/* "rdma stat set" and "unset", and "rdma stat qp mode", "set", "bind" and "unbind". */
#include <compat/nldev.h>

#include "../model/settings.h"
#include "reply.h"

static int show_mode(struct rdmastat_request *req)
{
	struct rdmastat_auto_mode auto_mode;
	enum rdma_nl_counter_mode mode;
	int err;

	if (!req->attrs.mode)
		return refuse(req->extack, -EINVAL, "A counter id or a mode is required");

	err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET, 0);
	if (err)
		return err;

	mode = rdmastat_settings_mode(&req->view, &auto_mode);
	err = nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_MODE, mode);
	if (err || mode != RDMA_COUNTER_MODE_AUTO)
		return err;
	if (nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, auto_mode.mask))
		return -EMSGSIZE;
	return compat_nldev_put_opcnt(req->msg, auto_mode.opcnt);
}

const struct rdmastat_nldev_handler rdmastat_nldev_mode = {
	.answer = show_mode,
	.subject = RDMASTAT_ABOUT_SETS,
	.needs_port = true,
	.public = true,
};

static int check_resource(struct rdmastat_request *req)
{
	if (!req->attrs.res || nla_get_u32(req->attrs.res) != RDMA_NLDEV_ATTR_RES_QP)
		return refuse(req->extack, -EINVAL, "Only QPs can be bound");
	return 0;
}

static int parse_binding(struct rdmastat_request *req, struct rdmastat_change *change)
{
	if (check_resource(req))
		return -EINVAL;

	if (nla_get_u32(req->attrs.mode) == RDMA_COUNTER_MODE_AUTO) {
		change->binding = RDMASTAT_SET_MODE;
		change->mode.mask = req->attrs.mask ? nla_get_u32(req->attrs.mask) : 0;
		change->mode.opcnt = req->opcnt;
		return 0;
	}

	if (!req->attrs.qpn)
		return refuse(req->extack, -EINVAL, "A QP number is required");

	change->binding = req->attrs.set_id ? RDMASTAT_BIND : RDMASTAT_BIND_NEW;
	change->qpn = nla_get_u32(req->attrs.qpn);
	change->id = req->attrs.set_id ? nla_get_u32(req->attrs.set_id) : 0;
	return 0;
}

static int parse_optional(struct rdmastat_request *req, struct rdmastat_change *change)
{
	const struct nlattr *attr;
	int rest;

	change->optional = kmalloc(nla_len(req->attrs.hwcounters), GFP_KERNEL);
	if (!change->optional)
		return -ENOMEM;

	nla_for_each_nested(attr, req->attrs.hwcounters, rest) {
		if (nla_len(attr) != sizeof(u32))
			return refuse(req->extack, -EINVAL, "A counter index must be a u32");
		change->optional[change->num_optional++] = nla_get_u32(attr);
	}
	return 0;
}

/* The reply comes first, so that nothing fails after the change. ib_core calls both STAT_SET. */
static int apply(struct rdmastat_request *req, struct rdmastat_change *change)
{
	int err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_SET, 0);

	if (err)
		return err;

	err = rdmastat_settings_change(&req->view, change, req->extack);
	if (err || change->binding == RDMASTAT_KEEP_BINDING || change->binding == RDMASTAT_SET_MODE)
		return err;
	if (nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, change->id))
		return -EMSGSIZE;
	return nla_put_u32(req->msg, RDMA_NLDEV_ATTR_RES_LQPN, change->qpn);
}

static int change_port(struct rdmastat_request *req)
{
	struct rdmastat_change change = {};
	int err = 0;

	if (!req->attrs.mode && !req->attrs.hwcounters)
		return refuse(req->extack, -EINVAL, "A mode or a list of counters is required");

	if (req->attrs.mode)
		err = parse_binding(req, &change);
	if (!err && req->attrs.hwcounters)
		err = parse_optional(req, &change);
	if (!err)
		err = apply(req, &change);
	kfree(change.optional);
	return err;
}

const struct rdmastat_nldev_handler rdmastat_nldev_change = {
	.answer = change_port,
	.subject = RDMASTAT_ABOUT_SETS,
	.needs_port = true,
};

static int unbind(struct rdmastat_request *req)
{
	struct rdmastat_change change = { .binding = RDMASTAT_UNBIND };

	if (check_resource(req))
		return -EINVAL;
	if (!req->attrs.set_id || !req->attrs.qpn)
		return refuse(req->extack, -EINVAL, "A counter id and a QP number are required");

	change.id = nla_get_u32(req->attrs.set_id);
	change.qpn = nla_get_u32(req->attrs.qpn);
	return apply(req, &change);
}

const struct rdmastat_nldev_handler rdmastat_nldev_unbind = {
	.answer = unbind,
	.subject = RDMASTAT_ABOUT_SETS,
	.needs_port = true,
};
