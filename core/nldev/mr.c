// SPDX-License-Identifier: GPL-2.0
/* "rdma stat show mr". */
#include "../attach/gate.h"
#include "../mr.h"
#include "request.h"

/* @started is first, for the gate to see. */
struct mrs_cursor {
	unsigned long started;
	unsigned long id;
};

static_assert(sizeof(struct mrs_cursor) <= RDMASTAT_GATE_CTX_SIZE);

static bool left_to_ib_core(const struct nldev_request *req)
{
	return !req->dev->tracks_mrs && rdmastat_sees_everything(req->dev, req->net);
}

static int put_mr(const struct rdmastat_mr_view *view, void *msg)
{
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_MRN, view->mr->res.id) ?:
	       nla_append(msg, view->table->len, view->table->data);
}

int nldev_mr_get(struct nldev_request *req)
{
	int err;

	if (!req->attrs.mrn || req->port)
		return refuse(req->extack, -EINVAL, "An MR number is required, and no port");
	if (left_to_ib_core(req))
		return nldev_forward(req);

	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET) ?:
	      rdmastat_mr_visit(req->dev, req->net, nla_get_u32(req->attrs.mrn), put_mr, req->msg);
	return err == -ENOENT ? refuse(req->extack, err, "No such MR") : err;
}

static int put_entry(const struct rdmastat_mr_view *view, void *msg)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_RES_MR_ENTRY);

	if (!entry)
		return -EMSGSIZE;
	if (put_mr(view, msg)) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	return 0;
}

static int put_entries(struct nldev_request *req)
{
	struct mrs_cursor *cursor = (void *)req->cb->ctx;

	cursor->started = true;
	return rdmastat_mrs_walk(req->dev, req->net, &cursor->id, put_entry, req->msg);
}

int nldev_mrs_dump(struct nldev_request *req)
{
	if (left_to_ib_core(req))
		return nldev_forward(req);
	return nldev_dump_table(req, RDMA_NLDEV_ATTR_RES_MR, put_entries);
}
