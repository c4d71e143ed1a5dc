// SPDX-License-Identifier: GPL-2.0
/* "rdma stat qp show" and "rdma stat qp mode". */
#include <compat/nldev.h>

#include "../admin.h"
#include "../attach/gate.h"
#include "../qp.h"
#include "../snapshot.h"
#include "../stats.h"
#include "request.h"

/**
 * struct sets_cursor - where a dump goes on
 * @asked: When it began. It is first, and never zero, for the gate to see.
 * @id: The next set.
 * @qpn: If @continued, the next of its QPs.
 * @continued: An entry for the set has been sent, with the values.
 */
struct sets_cursor {
	ktime_t asked;
	u64 id;
	u32 qpn;
	bool continued;
};

static_assert(sizeof(struct sets_cursor) <= RDMASTAT_GATE_CTX_SIZE);

static int put_mode(struct sk_buff *msg, const struct rdmastat_set *set)
{
	const struct rdmastat_set_key *key = &set->key;
	pid_t pid = pid_vnr(set->owner);

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE,
			key->manual ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_AUTO))
		return -EMSGSIZE;
	if ((key->mode.mask & RDMA_COUNTER_MASK_QP_TYPE) &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, key->qp_type))
		return -EMSGSIZE;
	if ((key->mode.mask & RDMA_COUNTER_MASK_PID) && pid &&
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PID, pid))
		return -EMSGSIZE;
	return 0;
}

static int put_set_values(struct sk_buff *msg, const struct rdmastat_set *set)
{
	struct rdma_hw_stats *stats = rdmastat_snapshot_set(set);
	int err = stats ? nldev_put_values(msg, stats) : -ENOMEM;

	rdmastat_stats_free(stats);
	return err;
}

static int put_qp(struct sk_buff *msg, u32 qpn)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP_ENTRY);

	if (!entry)
		return -EMSGSIZE;
	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, qpn)) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	return 0;
}

/*
 * Put a set with as many QPs as fit, and at least one if it has any. If some are
 * left, set cursor->continued. Entries that continue a set have no values, so
 * that a reader who sums them counts it once.
 */
static int put_set(struct sk_buff *msg, const struct rdmastat_set *set,
		   struct sets_cursor *cursor)
{
	struct rdmastat_qp *qp, *first;
	struct nlattr *table;
	int err;

	err = nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set->id) ?:
	      put_mode(msg, set) ?:
	      cursor->continued ? nldev_put_values(msg, NULL) : put_set_values(msg, set);
	if (err)
		return err;

	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP);
	if (!table)
		return -EMSGSIZE;

	first = rdmastat_qp_from(set, cursor->continued ? cursor->qpn : 0);
	for (qp = first; qp && !put_qp(msg, qp->qpn);)
		qp = rb_entry_safe(rb_next(&qp->set_node), struct rdmastat_qp, set_node);
	if (qp && qp == first)
		return -EMSGSIZE;

	nla_nest_end(msg, table);
	cursor->continued = qp;
	cursor->qpn = qp ? qp->qpn : 0;
	return 0;
}

static bool left_to_ib_core(const struct nldev_request *req)
{
	return !req->dev->owns_binding && rdmastat_sees_everything(req->dev, req->net);
}

static int put_one_set(struct nldev_request *req, struct rdmastat_set *set)
{
	struct sets_cursor cursor = {};

	if (!set || !rdmastat_sees(req->dev, req->net, set->key.account))
		return refuse(req->extack, -ENOENT, "No such counter set");
	if (set->key.port != req->port)
		return refuse(req->extack, -EAGAIN, "The set is on another port");

	rdmastat_snapshot_refresh_set(set);
	return nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET) ?:
	       put_set(req->msg, set, &cursor);
}

/* iproute2 reads a single datagram here, so QPs that do not fit are left out. */
int nldev_set_get(struct nldev_request *req)
{
	struct rdmastat_device *dev = req->dev;
	struct rdmastat_set *set;
	int err;

	if (!req->port)
		return nldev_needs_port(req);
	if (left_to_ib_core(req))
		return nldev_forward(req);

	mutex_lock(&dev->lock);
	set = rdmastat_set_get(rdmastat_set_find_listed(dev, nla_get_u32(req->attrs.set_id)));
	err = put_one_set(req, set);
	rdmastat_set_put(set);
	mutex_unlock(&dev->lock);
	return err;
}

static bool dumped(const struct nldev_request *req, const struct rdmastat_set *set)
{
	return rdmastat_set_listed(set) && (!req->port || set->key.port == req->port) &&
	       rdmastat_sees(req->dev, req->net, set->key.account);
}

static int put_entry(struct sk_buff *msg, const struct rdmastat_set *set,
		     struct sets_cursor *cursor)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY);
	int err;

	if (!entry)
		return -EMSGSIZE;

	err = nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, set->key.port->num) ?:
	      put_set(msg, set, cursor);
	if (err)
		nla_nest_cancel(msg, entry);
	else
		nla_nest_end(msg, entry);
	return err;
}

/* Returns -EMSGSIZE if there are more. */
static int put_entries(struct nldev_request *req, struct sets_cursor *cursor)
{
	struct rdmastat_set *set;
	int err;

	while (cursor->id <= U32_MAX && (set = rdmastat_set_from(req->dev, cursor->id))) {
		if (set->id != cursor->id)
			cursor->continued = false;
		cursor->id = set->id;

		if (dumped(req, set)) {
			err = put_entry(req->msg, set, cursor);
			if (err || cursor->continued)
				return err ?: -EMSGSIZE;
		}
		cursor->continued = false;
		cursor->id++;
	}
	return 0;
}

static int refresh_and_put_entries(struct nldev_request *req)
{
	struct sets_cursor *cursor = (void *)req->cb->ctx;
	struct rdmastat_reader reader = rdmastat_reader_now();
	struct rdmastat_device *dev = req->dev;
	struct rdmastat_port *port;
	int err;

	mutex_lock(&dev->lock);
	if (!cursor->asked) {
		cursor->asked = reader.asked;
		rdmastat_for_each_port(port, dev)
			if (!req->port || port == req->port)
				rdmastat_snapshot_refresh_visible(port, req->net, reader);
	}
	err = put_entries(req, cursor);
	mutex_unlock(&dev->lock);
	return err;
}

int nldev_sets_dump(struct nldev_request *req)
{
	if (left_to_ib_core(req))
		return nldev_forward(req);
	return nldev_dump_table(req, RDMA_NLDEV_ATTR_STAT_COUNTER, refresh_and_put_entries);
}

int nldev_mode_get(struct nldev_request *req)
{
	struct rdmastat_auto_mode auto_mode;
	enum rdma_nl_counter_mode mode;
	int err;

	if (!req->port)
		return nldev_needs_port(req);
	if (!req->attrs.mode)
		return refuse(req->extack, -EINVAL, "A counter id or a mode is required");
	if (!req->dev->owns_binding)
		return nldev_forward(req);

	mode = rdmastat_admin_get_mode(req->port, &auto_mode);
	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET) ?:
	      nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_MODE, mode);
	if (err || mode != RDMA_COUNTER_MODE_AUTO)
		return err;
	return nla_put_u32(req->msg, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, auto_mode.mask) ?:
	       compat_nldev_put_opcnt(req->msg, auto_mode.opcnt);
}
