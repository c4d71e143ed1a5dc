// SPDX-License-Identifier: GPL-2.0
/* "rdma stat show mr". */
#include "../model/mr.h"
#include "reply.h"

static int put_mr(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_MRN, record->id))
		return -EMSGSIZE;
	return record->table ? nla_append(msg, record->table->len, record->table->data) : 0;
}

static int show_mr(struct rdmastat_request *req)
{
	struct rdmastat_record record = {};
	int err;

	if (!req->attrs.mrn || req->view.port)
		return refuse(req->extack, -EINVAL, "An MR number is required, and no port");

	err = rdmastat_snapshot_one_mr(&req->view, nla_get_u32(req->attrs.mrn), &record);
	if (!err)
		err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET, 0);
	if (!err)
		err = put_mr(req->msg, &record);
	rdmastat_record_release(&record);
	return err == -ENOENT ? refuse(req->extack, err, "No such MR") : err;
}

const struct rdmastat_nldev_handler rdmastat_nldev_mr = {
	.answer = show_mr,
	.subject = RDMASTAT_ABOUT_MRS,
};

static int fill_entry(struct sk_buff *msg, const struct rdmastat_record *record,
		      struct rdmastat_cursor *cursor)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_RES_MR_ENTRY);

	if (!entry || put_mr(msg, record)) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	cursor->id++;
	return 0;
}

static int dump_mrs(struct rdmastat_request *req)
{
	return rdmastat_nldev_dump(req, RDMA_NLDEV_ATTR_RES_MR, rdmastat_snapshot_mr, fill_entry);
}

const struct rdmastat_nldev_handler rdmastat_nldev_mrs = {
	.answer = dump_mrs,
	.subject = RDMASTAT_ABOUT_MRS,
};
