// SPDX-License-Identifier: GPL-2.0
/* "rdma stat show" and "rdma stat mode". */
#include "../model/snapshot.h"
#include "reply.h"

static int show_port(struct rdmastat_request *req)
{
	struct rdmastat_cursor cursor = { .id = req->view.port };
	struct rdmastat_record record = {};
	int err;

	rdmastat_refresh_port_records(&req->view);
	err = rdmastat_snapshot_port(&req->view, &cursor, &record);
	if (!err)
		err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET,
						 rdmastat_snapshot_size(&req->view));
	if (!err)
		err = rdmastat_nldev_put_values(req->msg, &record);
	rdmastat_record_release(&record);
	return err;
}

const struct rdmastat_nldev_handler rdmastat_nldev_port = {
	.answer = show_port,
	.subject = RDMASTAT_ABOUT_PORT,
	.needs_port = true,
};

static int put_switches(struct sk_buff *msg, const struct rdma_hw_stats *switches)
{
	struct nlattr *entry, *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	unsigned int i;

	if (!table)
		return -EMSGSIZE;

	rdmastat_for_each_enabled(i, switches) {
		const struct rdma_stat_desc *desc = &switches->descs[i];

		entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);
		if (!entry ||
		    nla_put_string(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, desc->name) ||
		    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, i))
			return -EMSGSIZE;
		if ((desc->flags & IB_STAT_FLAG_OPTIONAL) &&
		    nla_put_u8(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, switches->value[i]))
			return -EMSGSIZE;
		nla_nest_end(msg, entry);
	}
	nla_nest_end(msg, table);
	return 0;
}

static int show_switches(struct rdmastat_request *req)
{
	struct rdma_hw_stats *switches = rdmastat_snapshot_switches(&req->view);
	int err;

	if (!switches)
		return -ENOMEM;

	err = rdmastat_nldev_start_reply(req, RDMA_NLDEV_CMD_STAT_GET_STATUS,
					 rdmastat_snapshot_size(&req->view));
	if (!err)
		err = put_switches(req->msg, switches);
	rdmastat_stats_free(switches);
	return err;
}

const struct rdmastat_nldev_handler rdmastat_nldev_switches = {
	.answer = show_switches,
	.subject = RDMASTAT_ABOUT_PORT,
	.needs_port = true,
	.public = true,
};
