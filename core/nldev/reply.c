// SPDX-License-Identifier: GPL-2.0
/* The parts that nldev replies share. */
#include "../ib/gate.h"
#include "reply.h"

/* Room for all of a reply but its counters. */
#define HEAD_SIZE	512

/* @started is first, for the gate to see. */
struct position {
	unsigned long started;
	struct rdmastat_cursor cursor;
};

static_assert(sizeof(struct position) <= RDMASTAT_GATE_CTX_SIZE);

static struct nlmsghdr *put_header(struct rdmastat_request *req, int cmd)
{
	const struct ib_device *ibdev = req->view.ibdev;
	struct nlmsghdr *nlh;

	nlh = nlmsg_put(req->msg, NETLINK_CB(req->skb).portid, req->nlh->nlmsg_seq,
			RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), 0, req->cb ? NLM_F_MULTI : 0);
	if (nlh && (nla_put_u32(req->msg, RDMA_NLDEV_ATTR_DEV_INDEX, ibdev->index) ||
		    nla_put_string(req->msg, RDMA_NLDEV_ATTR_DEV_NAME, dev_name(&ibdev->dev)))) {
		nlmsg_cancel(req->msg, nlh);
		return NULL;
	}
	return nlh;
}

/* Begin the one reply to a request, with @size for counters. The engine sends or frees it. */
int rdmastat_nldev_start_reply(struct rdmastat_request *req, int cmd, size_t size)
{
	u32 port = req->view.port;

	req->msg = nlmsg_new(max_t(size_t, HEAD_SIZE + size, NLMSG_DEFAULT_SIZE), GFP_KERNEL);
	if (!req->msg)
		return -ENOMEM;

	if (!put_header(req, cmd))
		return -EMSGSIZE;
	return port ? nla_put_u32(req->msg, RDMA_NLDEV_ATTR_PORT_INDEX, port) : 0;
}

static int put_entries(struct sk_buff *msg, const struct rdma_hw_stats *stats)
{
	unsigned int i;

	if (!stats)
		return 0;

	rdmastat_for_each_enabled(i, stats)
		if (rdma_nl_stat_hwcounter_entry(msg, stats->descs[i].name, stats->value[i]))
			return -EMSGSIZE;
	return 0;
}

/* With NULL, the table is empty: iproute2 stops at a reply that has none. */
int rdmastat_nldev_put_values(struct sk_buff *msg, const struct rdmastat_record *record)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	if (!table)
		return -EMSGSIZE;
	if (record && (put_entries(msg, record->stats) || put_entries(msg, record->traffic)))
		return -EMSGSIZE;
	nla_nest_end(msg, table);
	return 0;
}

/* Returns -EMSGSIZE if there are more. */
static int put_records(struct rdmastat_request *req, struct rdmastat_cursor *cursor,
		       rdmastat_snapshot_fn *prepare, rdmastat_nldev_fill_fn *fill)
{
	int err;

	do {
		struct rdmastat_record record = {};

		err = prepare(&req->view, cursor, &record);
		if (!err)
			err = fill(req->msg, &record, cursor);
		rdmastat_record_release(&record);
	} while (!err);
	return err == -ENOENT ? 0 : err;
}

/* One message of a dump: a table of @type, with as many records as fit. */
int rdmastat_nldev_dump(struct rdmastat_request *req, int type, rdmastat_snapshot_fn *prepare,
			rdmastat_nldev_fill_fn *fill)
{
	struct nlmsghdr *nlh = put_header(req, RDMA_NLDEV_CMD_STAT_GET);
	struct nlattr *table = nlh ? nla_nest_start_noflag(req->msg, type) : NULL;
	struct position *at = (void *)req->cb->ctx;
	int err = -EMSGSIZE;

	at->started = true;
	if (table) {
		err = put_records(req, &at->cursor, prepare, fill);
		nla_nest_end(req->msg, table);
	}
	if (!table || !nla_len(table)) {
		nlmsg_cancel(req->msg, nlh);
		return err;
	}
	nlmsg_end(req->msg, nlh);
	return err == -EMSGSIZE ? req->msg->len : err;
}
