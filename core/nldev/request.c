// SPDX-License-Identifier: GPL-2.0
/* Parsing a STAT_* request, and routing it to a handler or to ib_core. */
#include <compat/nldev.h>
#include <net/sock.h>

#include "../ib/table.h"
#include "../model/index.h"
#include "request.h"

/* Not an errno, nor a length that a dump can return. */
#define FORWARD	INT_MAX

static bool unloading;

/* From now on, a device that we no longer have is ib_core's again. */
void rdmastat_nldev_unloading(void)
{
	WRITE_ONCE(unloading, true);
}

static bool about_mrs(const struct nlmsghdr *nlh)
{
	const struct nlattr *res = nlmsg_find_attr(nlh, 0, RDMA_NLDEV_ATTR_STAT_RES);

	return res && nla_len(res) == sizeof(u32) && nla_get_u32(res) == RDMA_NLDEV_ATTR_RES_MR;
}

/* With ib_core's own policy, exactly the same requests are malformed. */
static noinline_for_stack int parse(struct rdmastat_request *req, unsigned int validation)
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

static int no_such_device(struct rdmastat_request *req)
{
	return refuse(req->extack, -EINVAL, "No such RDMA device");
}

/* The one rule for what ib_core answers, on a device where we could not take all over. */
static bool left_to_stock(const struct rdmastat_device *dev, const struct rdmastat_view *view,
			  const struct rdmastat_nldev_handler *handler)
{
	if (!handler->public && !rdmastat_view_is_host(view))
		return false;

	switch (handler->subject) {
	case RDMASTAT_ABOUT_PORT:
		/* If the sets are ib_core's, only it can add them up. */
		return dev->sets.left_to_stock && dev->ports[view->port].stock.stats;
	case RDMASTAT_ABOUT_SETS:
		return dev->sets.left_to_stock;
	default:
		return !dev->mrs;
	}
}

static int handle_on_device(struct rdmastat_request *req, struct rdmastat_device *dev,
			    const struct rdmastat_nldev_command *cmd)
{
	const struct rdmastat_nldev_handler *handler;
	struct rdmastat_view *view = &req->view;
	int ret;

	if (!rdma_dev_access_netns(view->ibdev, view->net))
		return no_such_device(req);
	if (!rdmastat_serves(&dev->base, cmd->changes))
		return refuse(req->extack, -EBUSY, "The device is being attached or removed");

	if (req->attrs.port_index) {
		view->port = nla_get_u32(req->attrs.port_index);
		if (!rdmastat_is_port(&dev->base, view->port))
			return refuse(req->extack, -EINVAL, "No such port");
	}

	handler = cmd->handler ?: cmd->choose(req);
	if (IS_ERR(handler))
		return PTR_ERR(handler);
	if (handler->needs_port && !view->port)
		return refuse(req->extack, -EINVAL, "A port index is required");
	if (left_to_stock(dev, view, handler))
		return FORWARD;

	if (cmd->changes)
		mutex_lock(&dev->config_lock);
	down_read(&dev->base.provider.rwsem);
	ret = handler->answer(req);
	up_read(&dev->base.provider.rwsem);
	if (cmd->changes)
		mutex_unlock(&dev->config_lock);
	return ret;
}

static int handle(struct rdmastat_request *req, const struct rdmastat_nldev_command *cmd)
{
	const struct net *net = sock_net(req->skb->sk);
	struct rdmastat_ref ref;
	u32 index;
	int ret;

	ret = parse(req, cmd->validation);
	if (ret)
		return ret;

	index = nla_get_u32(req->attrs.dev_index);
	rdmastat_index_wait_ready(index, cmd->changes);
	if (!rdmastat_device_get(&ref, index)) {
		/* We may have failed to attach to it, but then it has no namespace views. */
		if (net_eq(net, &init_net) || !rdmastat_netns_isolated() || READ_ONCE(unloading))
			return FORWARD;
		return no_such_device(req);
	}

	req->view = rdmastat_device_view(ref.dev, net);
	ret = handle_on_device(req, ref.dev, cmd);
	rdmastat_device_put(&ref);
	return ret;
}

static int answer(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack,
		  const struct rdmastat_nldev_command *cmd)
{
	struct rdmastat_request req = { .skb = skb, .nlh = nlh, .extack = extack };
	int err = handle(&req, cmd);

	if (err == FORWARD) {
		err = rdmastat_table_forward(skb, nlh, extack);
		if (err && !extack->_msg)
			return refuse(extack, err, req.view.ibdev ? "Refused by ib_core" :
								    "No such RDMA device");
		return err;
	}
	if (err) {
		nlmsg_free(req.msg);
		return err;
	}

	nlmsg_end(req.msg, nlmsg_hdr(req.msg));
	return rdma_nl_unicast(sock_net(skb->sk), req.msg, NETLINK_CB(skb).portid);
}

/*
 * ib_core sends errors after it has unlocked the table, when the message could
 * have been unloaded with us. So we send them, and -EINTR tells it not to.
 */
int rdmastat_nldev_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack,
			const struct rdmastat_nldev_command *cmd)
{
	int err = answer(skb, nlh, extack, cmd);

	if (err)
		netlink_ack(skb, nlh, err, extack);
	memset(extack, 0, sizeof(*extack));
	return err ? -EINTR : 0;
}

int rdmastat_nldev_dumpit(struct sk_buff *msg, struct netlink_callback *cb,
			  const struct rdmastat_nldev_command *cmd)
{
	struct rdmastat_request req = {
		.skb = cb->skb, .nlh = cb->nlh, .extack = cb->extack, .cb = cb, .msg = msg,
	};
	int ret = handle(&req, cmd);

	if (ret != FORWARD)
		return ret;

	/* ib_core would misread our cursor. */
	if (rdmastat_gate_started(cb))
		return no_such_device(&req);
	rdmastat_gate_pass(cb);
	return 0;
}
