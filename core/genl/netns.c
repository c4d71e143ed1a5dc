// SPDX-License-Identifier: GPL-2.0
/* RDMASTAT_CMD_NETNS_GET */
#include "dump.h"

static int put_share(struct sk_buff *msg, const struct rdmastat_share *share)
{
	const struct rdmastat_set *set;
	u32 sets = 0, qps = 0;

	list_for_each_entry(set, &share->sets, share_node) {
		sets += rdmastat_set_listed(set);
		qps += set->num_qps;
	}

	return nla_put_u32(msg, RDMASTAT_A_SETS, sets) ?:
	       nla_put_u32(msg, RDMASTAT_A_QPS, qps) ?:
	       nla_put_u32(msg, RDMASTAT_A_UNCOUNTED_QPS, share->uncounted_qps) ?:
	       nla_put_u64_64bit(msg, RDMASTAT_A_MISSED_BINDS, share->missed_binds, RDMASTAT_A_PAD);
}

static int put_namespace(struct genl_dump *dump, struct rdmastat_port *port,
			 const struct rdmastat_account *account)
{
	void *record = genl_start_record(dump, account);

	if (!record)
		return -EMSGSIZE;
	return genl_end_record(dump, record,
			       nla_put_u32(dump->msg, RDMASTAT_A_PORT, port->num) ?:
			       put_share(dump->msg, &account->shares[port->num]) ?:
			       genl_put_counters(dump->msg,
						 rdmastat_snapshot_account(port, account)));
}

static int dump_port(struct genl_dump *dump, struct rdmastat_port *port)
{
	struct genl_cursor *cursor = dump->cursor;
	struct rdmastat_account *account;
	int err;

	genl_refresh_once(dump, port);
	xa_for_each_start(&dump->dev->accounts, cursor->id, account, cursor->id) {
		if (!rdmastat_sees(dump->dev, dump->net, account))
			continue;
		err = put_namespace(dump, port, account);
		if (err)
			return err;
	}
	return 0;
}

int genl_dump_namespaces(struct genl_dump *dump)
{
	return genl_visit_ports(dump, 1, dump_port);
}
