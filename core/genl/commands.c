// SPDX-License-Identifier: GPL-2.0
/* Our generic netlink family, for what nldev has no command for. */
#include <compat/genl.h>

#include "../model/audit.h"
#include "../model/flow.h"
#include "../model/mr.h"
#include "../model/snapshot.h"
#include "../model/snapshot_link.h"
#include "../model/snapshot_owner.h"
#include "../model/snapshot_qp.h"
#include "../model/status.h"
#include "caller.h"
#include "change.h"
#include "commands.h"
#include "dump.h"
#include "qp.h"
#include "vanished.h"

static const struct rdmastat_genl_handler handlers[] = {
	[RDMASTAT_CMD_NETNS_GET] = {
		rdmastat_refresh_namespaces, rdmastat_snapshot_netns, rdmastat_genl_fill_usage
	},
	[RDMASTAT_CMD_MR_GET] = {
		NULL, rdmastat_snapshot_mr, rdmastat_genl_fill_mr
	},
	[RDMASTAT_CMD_FLOW_GET] = {
		rdmastat_refresh_flows, rdmastat_snapshot_flow, rdmastat_genl_fill_flow
	},
	[RDMASTAT_CMD_PORT_GET] = {
		rdmastat_refresh_port_records, rdmastat_snapshot_port, rdmastat_genl_fill_port
	},
	[RDMASTAT_CMD_SET_GET] = {
		rdmastat_refresh_sets, rdmastat_snapshot_set, rdmastat_genl_fill_set
	},
	[RDMASTAT_CMD_STATUS_GET] = {
		NULL, rdmastat_snapshot_status, rdmastat_genl_fill_status
	},
	[RDMASTAT_CMD_OWNER_GET] = {
		rdmastat_refresh_owners, rdmastat_snapshot_owner, rdmastat_genl_fill_owner
	},
	[RDMASTAT_CMD_QP_GET] = {
		rdmastat_refresh_qps, rdmastat_snapshot_qp, rdmastat_genl_fill_qp,
		.has_peers = true
	},
	[RDMASTAT_CMD_FAILURE_GET] = {
		rdmastat_refresh_qps, rdmastat_snapshot_failure, rdmastat_genl_fill_failure,
		.has_peers = true
	},
	[RDMASTAT_CMD_LINK_GET] = {
		rdmastat_refresh_links, rdmastat_snapshot_link, rdmastat_genl_fill_link
	},
	[RDMASTAT_CMD_RAW_GET] = {
		rdmastat_refresh_raw, rdmastat_snapshot_raw, rdmastat_genl_fill_port
	},
};

static struct genl_family family;

static int start(struct netlink_callback *cb)
{
	return rdmastat_genl_start(cb, &handlers[rdmastat_genl_command(cb)]);
}

static int dumpit(struct sk_buff *msg, struct netlink_callback *cb)
{
	return rdmastat_genl_dump(msg, cb, &family, &handlers[rdmastat_genl_command(cb)]);
}

static int dump_caller(struct sk_buff *msg, struct netlink_callback *cb)
{
	return rdmastat_genl_caller(msg, cb, &family);
}

static int dump_vanished(struct sk_buff *msg, struct netlink_callback *cb)
{
	return rdmastat_genl_vanished(msg, cb, &family);
}

static const struct nla_policy dismiss_policy[] = {
	[RDMASTAT_A_DEV_INDEX] = { .type = NLA_U32 },
	[RDMASTAT_A_PORT] = { .type = NLA_U32 },
	[RDMASTAT_A_OWNER_KIND] = NLA_POLICY_MAX(NLA_U32, RDMASTAT_OWNER_MAX),
	[RDMASTAT_A_OWNER_ID] = { .type = NLA_U64 },
};

static const struct nla_policy port_set_policy[] = {
	[RDMASTAT_A_DEV_INDEX] = { .type = NLA_U32 },
	[RDMASTAT_A_PORT] = { .type = NLA_U32 },
	[RDMASTAT_A_OWNER_BYTES] = NLA_POLICY_MAX(NLA_U32, 1),
};

static const struct genl_ops ops[] = {
	{ .cmd = RDMASTAT_CMD_NETNS_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_MR_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_FLOW_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_PORT_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_SET_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_STATUS_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_OWNER_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_CALLER_GET, .dumpit = dump_caller },
	{ .cmd = RDMASTAT_CMD_QP_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_FAILURE_GET, .start = start, .dumpit = dumpit },
	{
		.cmd = RDMASTAT_CMD_PORT_SET,
		.doit = rdmastat_genl_port_set,
		.flags = GENL_ADMIN_PERM,
		.policy = port_set_policy,
		.maxattr = ARRAY_SIZE(port_set_policy) - 1,
	},
	{ .cmd = RDMASTAT_CMD_LINK_GET, .start = start, .dumpit = dumpit },
	{ .cmd = RDMASTAT_CMD_VANISHED_GET, .dumpit = dump_vanished },
	{ .cmd = RDMASTAT_CMD_RAW_GET, .start = start, .dumpit = dumpit, .flags = GENL_ADMIN_PERM },
	{
		.cmd = RDMASTAT_CMD_DISMISS,
		.doit = rdmastat_genl_dismiss,
		.flags = GENL_ADMIN_PERM,
		.policy = dismiss_policy,
		.maxattr = ARRAY_SIZE(dismiss_policy) - 1,
	},
};

static const struct genl_multicast_group groups[] = {
	{ .name = RDMASTAT_MCGRP_FAILURES, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

/* The command tells what a module knows by the last attribute here. */
static const struct nla_policy policy[RDMASTAT_A_RESETS + 1] = {
	[RDMASTAT_A_DEV_INDEX] = { .type = NLA_U32 },
	[RDMASTAT_A_MAX_AGE] = { .type = NLA_U32 },
	[RDMASTAT_A_OWNER_KIND] = NLA_POLICY_MAX(NLA_U32, RDMASTAT_OWNER_MAX),
	[RDMASTAT_A_OWNER_ID] = { .type = NLA_U64 },
	[RDMASTAT_A_SINCE] = { .type = NLA_U64 },
	[RDMASTAT_A_NO_COUNTERS] = { .type = NLA_FLAG },
	[RDMASTAT_A_ASK_DRIVER] = { .type = NLA_FLAG },
};

static struct genl_family family __ro_after_init = {
	.name = RDMASTAT_GENL_NAME,
	.version = RDMASTAT_GENL_VERSION,
	.module = THIS_MODULE,
	.maxattr = ARRAY_SIZE(policy) - 1,
	.policy = policy,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int rdmastat_genl_init(void)
{
	int err = genl_register_family(&family);

	if (!err)
		rdmastat_genl_start_multicast(&family);
	return err;
}

void rdmastat_genl_exit(void)
{
	rdmastat_genl_stop_multicast();
	genl_unregister_family(&family);
}
