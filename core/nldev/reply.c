// SPDX-License-Identifier: GPL-2.0
/* The parts that nldev replies share. */
#include "../stats.h"
#include "request.h"

static struct nlmsghdr *put_header(struct nldev_request *req, int cmd)
{
	const struct ib_device *ibdev = req->dev->ibdev;
	struct nlmsghdr *nlh;

	nlh = nlmsg_put(req->msg, NETLINK_CB(req->skb).portid, req->nlh->nlmsg_seq,
			RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), 0,
			req->cb ? NLM_F_MULTI : 0);
	if (nlh && (nla_put_u32(req->msg, RDMA_NLDEV_ATTR_DEV_INDEX, ibdev->index) ||
		    nla_put_string(req->msg, RDMA_NLDEV_ATTR_DEV_NAME, dev_name(&ibdev->dev)))) {
		nlmsg_cancel(req->msg, nlh);
		return NULL;
	}
	return nlh;
}

/* Begin the one reply to a request. The engine sends or frees it. */
int nldev_start_reply(struct nldev_request *req, int cmd)
{
	req->msg = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!req->msg)
		return -ENOMEM;

	if (!put_header(req, cmd))
		return -EMSGSIZE;
	return req->port ? nla_put_u32(req->msg, RDMA_NLDEV_ATTR_PORT_INDEX, req->port->num) : 0;
}

/* One message of a dump. @put_entries returns -EMSGSIZE if there are more. */
int nldev_dump_table(struct nldev_request *req, int type,
		     int (*put_entries)(struct nldev_request *req))
{
	struct nlmsghdr *nlh = put_header(req, RDMA_NLDEV_CMD_STAT_GET);
	struct nlattr *table = nlh ? nla_nest_start_noflag(req->msg, type) : NULL;
	int err = table ? put_entries(req) : -EMSGSIZE;

	if (table)
		nla_nest_end(req->msg, table);
	if (!table || !nla_len(table)) {
		nlmsg_cancel(req->msg, nlh);
		return err;
	}
	nlmsg_end(req->msg, nlh);
	return err == -EMSGSIZE ? req->msg->len : err;
}

/* With NULL, the table is empty: iproute2 stops at a reply that has none. */
int nldev_put_values(struct sk_buff *msg, const struct rdma_hw_stats *stats)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	unsigned int i;

	if (!table)
		return -EMSGSIZE;

	if (stats)
		rdmastat_for_each_enabled(i, stats)
			if (rdma_nl_stat_hwcounter_entry(msg, stats->descs[i].name,
							 stats->value[i]))
				return -EMSGSIZE;
	nla_nest_end(msg, table);
	return 0;
}
