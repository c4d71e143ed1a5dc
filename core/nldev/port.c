// SPDX-License-Identifier: GPL-2.0
/* "rdma stat show" and "rdma stat mode". */
#include "../snapshot.h"
#include "../stats.h"
#include "request.h"

/* If the sets are ib_core's, only it can add them up. */
static bool left_to_ib_core(const struct nldev_request *req)
{
	return !req->dev->owns_binding && req->port->books.stats;
}

int nldev_port_get(struct nldev_request *req)
{
	struct rdma_hw_stats *stats;
	int err;

	if (!req->port)
		return nldev_needs_port(req);

	if (left_to_ib_core(req) && rdmastat_sees_everything(req->dev, req->net))
		return nldev_forward(req);

	mutex_lock(&req->dev->lock);
	stats = rdmastat_snapshot_port(req->port, req->net, rdmastat_reader_now());
	mutex_unlock(&req->dev->lock);
	if (!stats)
		return -ENOMEM;

	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET) ?:
	      nldev_put_values(req->msg, stats);
	rdmastat_stats_free(stats);
	return err;
}

static int put_status(struct sk_buff *msg, const struct rdmastat_port *port,
		      unsigned int index)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);

	if (!entry ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME,
			   port->layout->descs[index].name) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, index))
		return -EMSGSIZE;

	if (rdmastat_layout_optional(port->layout, index) &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC,
		       rdmastat_port_enabled(port, index)))
		return -EMSGSIZE;

	nla_nest_end(msg, entry);
	return 0;
}

int nldev_port_get_status(struct nldev_request *req)
{
	struct rdmastat_port *port = req->port;
	struct nlattr *table;
	unsigned int i;
	int err;

	if (!port)
		return nldev_needs_port(req);
	if (left_to_ib_core(req))
		return nldev_forward(req);

	err = nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET_STATUS);
	if (err)
		return err;

	table = nla_nest_start(req->msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return -EMSGSIZE;

	mutex_lock(&req->dev->lock);
	for (i = 0; !err && i < port->layout->num; i++)
		if (!port->layout->slots[i].absent)
			err = put_status(req->msg, port, i);
	mutex_unlock(&req->dev->lock);

	nla_nest_end(req->msg, table);
	return err;
}
