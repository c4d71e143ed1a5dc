// SPDX-License-Identifier: GPL-2.0
/* "rdma stat qp show". */
#include "../ib/gate.h"
#include "../model/snapshot.h"
#include "reply.h"

#define QP_ENTRY_SIZE	nla_total_size(nla_total_size(sizeof(u32)))

static int put_grouping(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_grouping *grouping = &record->set.grouping;

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE,
			grouping->manual ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_AUTO))
		return -EMSGSIZE;
	if ((grouping->mode.mask & RDMA_COUNTER_MASK_QP_TYPE) &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, grouping->qp_type))
		return -EMSGSIZE;
	if (record->set.thread && nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PID, record->set.thread))
		return -EMSGSIZE;
	return 0;
}

static int put_qp(struct sk_buff *msg, u32 qpn)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP_ENTRY);

	if (!entry || nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, qpn)) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	return 0;
}

/*
 * Put a set with as many QPs as fit, and at least one if it has any. Returns how
 * many that is. An entry that continues a set has no values, so that a reader who
 * sums them counts it once.
 */
static int put_set(struct sk_buff *msg, const struct rdmastat_record *record, bool continues)
{
	struct nlattr *table;
	int num = 0;

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, record->id) ||
	    put_grouping(msg, record) ||
	    rdmastat_nldev_put_values(msg, continues ? NULL : record))
		return -EMSGSIZE;

	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP);
	if (!table)
		return -EMSGSIZE;

	while (num < record->num_qpns && !put_qp(msg, record->qpns[num]))
		num++;
	nla_nest_end(msg, table);
	return !num && record->num_qpns ? -EMSGSIZE : num;
}

/* One more than can fit, so that we know where to go on. */
static u32 max_qpns(const struct sk_buff *msg)
{
	return skb_tailroom(msg) / QP_ENTRY_SIZE + 1;
}

/* iproute2 reads a single datagram here, so QPs that do not fit are left out. */
static int show_set(struct rdmastat_request *req)
{
	u32 id = nla_get_u32(req->attrs.set_id);
	struct rdmastat_cursor cursor = { .id = id };
	struct rdmastat_view *view = &req->view;
	struct rdmastat_record record = {};
	u32 port = view->port;
	int err;

	if (rdmastat_refresh_set(view, id))
		return refuse(req->extack, -ENOENT, "No such counter set");

	err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET, 0);
	if (err)
		return err;

	view->port = 0;
	view->max_qpns = max_qpns(req->msg);
	err = rdmastat_snapshot_set(view, &cursor, &record);
	if (err == -ENOENT || cursor.id != id)
		err = refuse(req->extack, -ENOENT, "No such counter set");
	else if (!err && record.port != port)
		err = refuse(req->extack, -EAGAIN, "The set is on another port");
	else if (!err && put_set(req->msg, &record, false) < 0)
		err = -EMSGSIZE;
	rdmastat_record_release(&record);
	return err;
}

const struct rdmastat_nldev_handler rdmastat_nldev_set = {
	.answer = show_set,
	.subject = RDMASTAT_ABOUT_SETS,
	.needs_port = true,
};

static int put_entry(struct sk_buff *msg, const struct rdmastat_record *record, bool continues)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY);
	int num = -EMSGSIZE;

	if (entry && !nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, record->port))
		num = put_set(msg, record, continues);
	if (num < 0)
		nla_nest_cancel(msg, entry);
	else
		nla_nest_end(msg, entry);
	return num;
}

static int fill_entry(struct sk_buff *msg, const struct rdmastat_record *record,
		      struct rdmastat_cursor *cursor)
{
	/* Stock has no set without a QP, and iproute2 lets one through any filter on QPs. */
	int num = record->num_qpns ? put_entry(msg, record, cursor->qpn) : 0;

	if (num < 0)
		return num;
	if (num < record->num_qpns) {
		cursor->qpn = record->qpns[num];
		return -EMSGSIZE;
	}
	*cursor = (struct rdmastat_cursor){ .id = cursor->id + 1 };
	return 0;
}

static int dump_sets(struct rdmastat_request *req)
{
	if (!rdmastat_gate_started(req->cb))
		rdmastat_refresh_sets(&req->view);

	req->view.max_qpns = max_qpns(req->msg);
	return rdmastat_nldev_dump(req, RDMA_NLDEV_ATTR_STAT_COUNTER, rdmastat_snapshot_set,
				   fill_entry);
}

const struct rdmastat_nldev_handler rdmastat_nldev_sets = {
	.answer = dump_sets,
	.subject = RDMASTAT_ABOUT_SETS,
};
