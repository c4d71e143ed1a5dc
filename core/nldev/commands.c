// SPDX-License-Identifier: GPL-2.0
/* The four STAT_* commands that we answer in place of ib_core. */
#include <compat/nldev.h>

#include "commands.h"
#include "request.h"

static const struct rdmastat_nldev_handler *choose_get(struct rdmastat_request *req)
{
	if (!req->attrs.res && req->cb)
		return ERR_PTR(refuse(req->extack, -EINVAL, "Only QPs and MRs can be dumped"));
	if (!req->attrs.res)
		return &rdmastat_nldev_port;

	switch (nla_get_u32(req->attrs.res)) {
	case RDMA_NLDEV_ATTR_RES_QP:
		if (req->cb)
			return &rdmastat_nldev_sets;
		return req->attrs.set_id ? &rdmastat_nldev_set : &rdmastat_nldev_mode;
	case RDMA_NLDEV_ATTR_RES_MR:
		return req->cb ? &rdmastat_nldev_mrs : &rdmastat_nldev_mr;
	default:
		return ERR_PTR(refuse(req->extack, -EINVAL, "Only QPs and MRs have counters"));
	}
}

static const struct rdmastat_nldev_command get = {
	.choose = choose_get,
	.validation = COMPAT_NLDEV_GET_VALIDATION,
};

static const struct rdmastat_nldev_command get_status = {
	.handler = &rdmastat_nldev_switches,
	.validation = COMPAT_NLDEV_GET_VALIDATION,
};

static const struct rdmastat_nldev_command set = {
	.handler = &rdmastat_nldev_change,
	.validation = NL_VALIDATE_STRICT,
	.changes = true,
};

static const struct rdmastat_nldev_command del = {
	.handler = &rdmastat_nldev_unbind,
	.validation = NL_VALIDATE_STRICT,
	.changes = true,
};

static int stat_get(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return rdmastat_nldev_doit(skb, nlh, extack, &get);
}

static int stat_get_status(struct sk_buff *skb, struct nlmsghdr *nlh,
			   struct netlink_ext_ack *extack)
{
	return rdmastat_nldev_doit(skb, nlh, extack, &get_status);
}

static int stat_set(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return rdmastat_nldev_doit(skb, nlh, extack, &set);
}

static int stat_del(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return rdmastat_nldev_doit(skb, nlh, extack, &del);
}

static int stat_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	return rdmastat_nldev_dumpit(msg, cb, &get);
}

const struct rdmastat_table_ops rdmastat_nldev_ops = {
	.get = stat_get,
	.get_status = stat_get_status,
	.set = stat_set,
	.del = stat_del,
	.dump = stat_dump,
};
