// SPDX-License-Identifier: GPL-2.0
/* RDMASTAT_CMD_PORT_GET */
#include "../stats.h"
#include "dump.h"

static int dump_port(struct genl_dump *dump, struct rdmastat_port *port)
{
	bool host = rdmastat_sees_everything(dump->dev, dump->net);
	struct rdma_hw_stats *stats;
	void *record;

	if (!port->num && (!host || !port->layout->num))
		return 0;

	/* If the port has sets of ib_core's, only that can add them up. */
	if (host && port->num && !dump->dev->owns_binding && rdmastat_books_have_sets(dump->dev))
		stats = rdmastat_stats_alloc(NULL, 0);
	else
		stats = rdmastat_snapshot_port(port, dump->net, dump->reader);

	record = genl_start_record(dump, NULL);
	if (!record) {
		rdmastat_stats_free(stats);
		return -EMSGSIZE;
	}
	return genl_end_record(dump, record,
			       genl_put_counters(dump->msg, stats) ?:
			       nla_put_u32(dump->msg, RDMASTAT_A_PORT, port->num));
}

int genl_dump_ports(struct genl_dump *dump)
{
	return genl_visit_ports(dump, 0, dump_port);
}
