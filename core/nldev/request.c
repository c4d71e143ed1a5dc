// SPDX-License-Identifier: GPL-2.0
/* Parsing the four STAT_* commands, and routing them to a handler or to ib_core. */
#include <compat/nldev.h>
#include <net/sock.h>

#include "../account.h"
#include "../attach/gate.h"
#include "../index.h"
#include "nldev.h"
#include "request.h"

struct nldev_command {
	int (*handler)(struct nldev_request *req);
	unsigned int validation;
	bool changes;
};

static bool standing_down;

/* We are being unloaded: a device that we no longer have is ib_core's again. */
void rdmastat_nldev_stand_down(void)
{
	WRITE_ONCE(standing_down, true);
}

static bool about_mrs(const struct nlmsghdr *nlh)
{
	const struct nlattr *res = nlmsg_find_attr(nlh, 0, RDMA_NLDEV_ATTR_STAT_RES);

	return res && nla_len(res) == sizeof(u32) && nla_get_u32(res) == RDMA_NLDEV_ATTR_RES_MR;
}

/* With ib_core's own policy, exactly the same requests are malformed. */
static noinline_for_stack int parse(struct nldev_request *req, unsigned int validation)
{
	struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];

	/* iproute2 adds DRIVER_DETAILS to these, which older kernels do not know. */
	if (about_mrs(req->nlh))
		validation &= ~NL_VALIDATE_MAXTYPE;

	if (__nlmsg_parse(req->nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1,
			  rdmastat_table_policy(), validation, req->extack))
		return req->extack && req->extack->_msg ? -EINVAL :
		       refuse(req->extack, -EINVAL, "Malformed attributes");

	req->attrs.dev_index = tb[RDMA_NLDEV_ATTR_DEV_INDEX];
	req->attrs.port_index = tb[RDMA_NLDEV_ATTR_PORT_INDEX];
	req->attrs.res = tb[RDMA_NLDEV_ATTR_STAT_RES];
	req->attrs.mode = tb[RDMA_NLDEV_ATTR_STAT_MODE];
	req->attrs.mask = tb[RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK];
	req->attrs.set_id = tb[RDMA_NLDEV_ATTR_STAT_COUNTER_ID];
	req->attrs.qpn = tb[RDMA_NLDEV_ATTR_RES_LQPN];
	req->attrs.mrn = tb[RDMA_NLDEV_ATTR_RES_MRN];
	req->attrs.hwcounters = tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS];
	req->opcnt = compat_nldev_get_opcnt(tb);

	if (!req->attrs.dev_index)
		return refuse(req->extack, -EINVAL, "A device index is required");
	return 0;
}

static int no_such_device(struct nldev_request *req)
{
	return refuse(req->extack, -EINVAL, "No such RDMA device");
}

/* We may have failed to attach to it, but then it has no namespace views. */
static int unknown_device(struct nldev_request *req)
{
	if (net_eq(req->net, &init_net) || !rdmastat_netns_gated() || READ_ONCE(standing_down))
		return nldev_forward(req);
	return no_such_device(req);
}

static int handle_on_device(struct nldev_request *req, const struct nldev_command *cmd)
{
	struct rdmastat_device *dev = req->dev;
	struct rw_semaphore *rwsem = cmd->changes ? &dev->binding_rwsem : &dev->provider_rwsem;
	int ret;

	if (!rdma_dev_access_netns(dev->ibdev, req->net))
		return no_such_device(req);
	if (!rdmastat_device_live(dev))
		return refuse(req->extack, -EBUSY, "The device is being attached or removed");

	if (req->attrs.port_index) {
		req->port = rdmastat_device_port(dev, nla_get_u32(req->attrs.port_index));
		if (!req->port)
			return refuse(req->extack, -EINVAL, "No such port");
	}

	down_read(rwsem);
	ret = cmd->handler(req);
	up_read(rwsem);
	return ret;
}

static int handle(struct nldev_request *req, const struct nldev_command *cmd)
{
	struct rdmastat_ref ref;
	u32 index;
	int ret;

	req->net = sock_net(req->skb->sk);
	ret = parse(req, cmd->validation);
	if (ret)
		return ret;

	index = nla_get_u32(req->attrs.dev_index);
	rdmastat_index_settle(index);
	if (!rdmastat_device_get(&ref, index))
		return unknown_device(req);

	req->dev = ref.dev;
	ret = handle_on_device(req, cmd);
	rdmastat_device_put(&ref);
	return ret;
}

static int answer(struct sk_buff *skb, struct nlmsghdr *nlh,
		  struct netlink_ext_ack *extack, const struct nldev_command *cmd)
{
	struct nldev_request req = { .skb = skb, .nlh = nlh, .extack = extack };
	int err = handle(&req, cmd);

	if (req.forward) {
		err = rdmastat_table_forward(skb, nlh, extack);
		if (err && !extack->_msg)
			return req.dev ? refuse(extack, err, "Refused by ib_core") :
					 refuse(extack, err, "No such RDMA device");
		return err;
	}
	if (err) {
		nlmsg_free(req.msg);
		return err;
	}

	nlmsg_end(req.msg, nlmsg_hdr(req.msg));
	return rdma_nl_unicast(req.net, req.msg, NETLINK_CB(skb).portid);
}

/*
 * ib_core sends errors after it has unlocked the table, when the message could
 * have been unloaded with us. So we send them, and -EINTR tells it not to.
 */
static int doit(struct sk_buff *skb, struct nlmsghdr *nlh,
		struct netlink_ext_ack *extack, const struct nldev_command *cmd)
{
	int err = answer(skb, nlh, extack, cmd);

	if (err)
		netlink_ack(skb, nlh, err, extack);
	memset(extack, 0, sizeof(*extack));
	return err ? -EINTR : 0;
}

static int get(struct nldev_request *req)
{
	if (!req->attrs.res)
		return req->cb ? refuse(req->extack, -EINVAL, "Only QPs and MRs can be dumped") :
				 nldev_port_get(req);

	switch (nla_get_u32(req->attrs.res)) {
	case RDMA_NLDEV_ATTR_RES_QP:
		if (req->cb)
			return nldev_sets_dump(req);
		return req->attrs.set_id ? nldev_set_get(req) : nldev_mode_get(req);
	case RDMA_NLDEV_ATTR_RES_MR:
		return req->cb ? nldev_mrs_dump(req) : nldev_mr_get(req);
	default:
		return refuse(req->extack, -EINVAL, "Only QPs and MRs have counters");
	}
}

static const struct nldev_command get_command = {
	.handler = get, .validation = COMPAT_NLDEV_GET_VALIDATION,
};

static const struct nldev_command get_status_command = {
	.handler = nldev_port_get_status, .validation = COMPAT_NLDEV_GET_VALIDATION,
};

static const struct nldev_command set_command = {
	.handler = nldev_change, .validation = NL_VALIDATE_STRICT, .changes = true,
};

static const struct nldev_command del_command = {
	.handler = nldev_unbind, .validation = NL_VALIDATE_STRICT, .changes = true,
};

static int stat_get(struct sk_buff *skb, struct nlmsghdr *nlh,
		    struct netlink_ext_ack *extack)
{
	return doit(skb, nlh, extack, &get_command);
}

static int stat_get_status(struct sk_buff *skb, struct nlmsghdr *nlh,
			   struct netlink_ext_ack *extack)
{
	return doit(skb, nlh, extack, &get_status_command);
}

static int stat_set(struct sk_buff *skb, struct nlmsghdr *nlh,
		    struct netlink_ext_ack *extack)
{
	return doit(skb, nlh, extack, &set_command);
}

static int stat_del(struct sk_buff *skb, struct nlmsghdr *nlh,
		    struct netlink_ext_ack *extack)
{
	return doit(skb, nlh, extack, &del_command);
}

static int stat_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct nldev_request req = {
		.skb = cb->skb, .nlh = cb->nlh, .extack = cb->extack, .cb = cb, .msg = msg,
	};
	int ret = handle(&req, &get_command);

	if (!req.forward)
		return ret;

	/* ib_core would misread our cursor. */
	if (rdmastat_gate_started(cb))
		return no_such_device(&req);
	rdmastat_gate_pass(cb);
	return 0;
}

const struct rdmastat_table_ops rdmastat_nldev_ops = {
	.get = stat_get,
	.get_status = stat_get_status,
	.set = stat_set,
	.del = stat_del,
	.dump = stat_dump,
};
