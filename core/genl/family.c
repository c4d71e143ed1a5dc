// SPDX-License-Identifier: GPL-2.0
/* Our generic netlink family, for what nldev has no command for. */
#include "../flow.h"
#include "../index.h"
#include "../stats.h"
#include "dump.h"
#include "genl.h"

static_assert(sizeof(struct genl_cursor) <= sizeof_field(struct netlink_callback, ctx));

static struct genl_family family;

static u8 command(const struct netlink_callback *cb)
{
	return ((const struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

static int put_account(struct sk_buff *msg, const struct rdmastat_account *account)
{
	return nla_put_u64_64bit(msg, RDMASTAT_A_NETNS_COOKIE, account->cookie, RDMASTAT_A_PAD) ?:
	       account->gone ? 0 : nla_put_u32(msg, RDMASTAT_A_NETNS_INODE, account->inode);
}

/* A record names its device, and any namespace. Called with dev->lock held. */
void *genl_start_record(struct genl_dump *dump, const struct rdmastat_account *account)
{
	const struct ib_device *ibdev = dump->dev->ibdev;
	struct sk_buff *msg = dump->msg;
	void *record;

	record = genlmsg_put(msg, NETLINK_CB(dump->cb->skb).portid, dump->cb->nlh->nlmsg_seq,
			     &family, NLM_F_MULTI, command(dump->cb));
	if (!record)
		return NULL;

	if (nla_put_u32(msg, RDMASTAT_A_DEV_INDEX, ibdev->index) ||
	    nla_put_string(msg, RDMASTAT_A_DEV_NAME, dev_name(&ibdev->dev)) ||
	    (account && put_account(msg, account))) {
		genlmsg_cancel(msg, record);
		return NULL;
	}
	return record;
}

int genl_end_record(struct genl_dump *dump, void *record, int err)
{
	if (err)
		genlmsg_cancel(dump->msg, record);
	else
		genlmsg_end(dump->msg, record);
	return err;
}

int genl_put_counter(struct sk_buff *msg, const char *name, u64 value)
{
	struct nlattr *nest = nla_nest_start(msg, RDMASTAT_A_COUNTER);

	if (!nest || nla_put_string(msg, RDMASTAT_A_COUNTER_NAME, name) ||
	    nla_put_u64_64bit(msg, RDMASTAT_A_COUNTER_VALUE, value, RDMASTAT_A_COUNTER_PAD))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

/* Put a snapshot, and free it. NULL stands for lack of memory. */
int genl_put_counters(struct sk_buff *msg, struct rdma_hw_stats *stats)
{
	unsigned int i;
	int err = 0;

	if (!stats)
		return -ENOMEM;

	rdmastat_for_each_enabled(i, stats)
		err = err ?: genl_put_counter(msg, stats->descs[i].name, stats->value[i]);
	rdmastat_stats_free(stats);
	return err;
}

int genl_put_pid(struct sk_buff *msg, struct pid *pid)
{
	pid_t number = pid_vnr(pid);

	return number ? nla_put_u32(msg, RDMASTAT_A_PID, number) : 0;
}

/* Go on through the ports from @first, with dev->lock held. */
int genl_visit_ports(struct genl_dump *dump, u32 first, genl_port_visitor dump_port)
{
	struct genl_cursor *cursor = dump->cursor;
	struct rdmastat_device *dev = dump->dev;
	int err = 0;

	mutex_lock(&dev->lock);
	for (cursor->port = cursor->port ?: first; cursor->port < dev->num_ports; cursor->port++) {
		err = dump_port(dump, &dev->ports[cursor->port]);
		if (err)
			break;
		cursor->id = 0;
		cursor->refreshed = false;
	}
	mutex_unlock(&dev->lock);
	return err;
}

/* The family's policy has checked the attributes. */
static bool wanted(const struct genl_dump *dump)
{
	const struct ib_device *ibdev = dump->dev->ibdev;
	const struct nlattr *attr;
	bool all = true;
	int rest;

	if (!rdma_dev_access_netns(ibdev, dump->net))
		return false;

	nlmsg_for_each_attr(attr, dump->cb->nlh, GENL_HDRLEN, rest) {
		if (nla_type(attr) != RDMASTAT_A_DEV_INDEX)
			continue;
		if (nla_get_u32(attr) == ibdev->index)
			return true;
		all = false;
	}
	return all;
}

/* They belong to the device, for which its first port stands. */
static void refresh_flows(struct rdmastat_port *port, const struct net *net,
			  struct rdmastat_reader reader)
{
	if (port->num == 1 && port->dev->flows)
		rdmastat_flows_refresh(port->dev, net, reader);
}

static const struct {
	genl_device_visitor dump;
	void (*refresh)(struct rdmastat_port *port, const struct net *net,
			struct rdmastat_reader reader);
} handlers[] = {
	[RDMASTAT_CMD_NETNS_GET] = { genl_dump_namespaces, rdmastat_snapshot_refresh_visible },
	[RDMASTAT_CMD_MR_GET] = { genl_dump_mrs },
	[RDMASTAT_CMD_FLOW_GET] = { genl_dump_flows, refresh_flows },
	[RDMASTAT_CMD_PORT_GET] = { genl_dump_ports, rdmastat_snapshot_refresh_port },
	[RDMASTAT_CMD_SET_GET] = { genl_dump_sets, rdmastat_snapshot_refresh_visible },
	[RDMASTAT_CMD_STATUS_GET] = { genl_dump_status },
};

/* A dump that takes many calls asks firmware in the first. Called with dev->lock held. */
void genl_refresh_once(struct genl_dump *dump, struct rdmastat_port *port)
{
	if (!dump->cursor->refreshed)
		handlers[command(dump->cb)].refresh(port, dump->net, dump->reader);
	dump->cursor->refreshed = true;
}

static int start_queries(struct genl_dump *dump)
{
	struct rdmastat_reader reader = dump->reader;
	struct rdmastat_port *port;

	reader.no_wait = true;
	mutex_lock(&dump->dev->lock);
	rdmastat_for_each_port(port, dump->dev)
		handlers[command(dump->cb)].refresh(port, dump->net, reader);
	mutex_unlock(&dump->dev->lock);
	return 0;
}

/* Go on through the devices that the request wants, until @visit fails. */
static int visit_devices(struct genl_dump *dump, genl_device_visitor visit)
{
	unsigned long index = dump->cursor->dev_index;
	struct rdmastat_ref ref;
	int err = 0;

	for (; !err && rdmastat_device_get_next(&ref, &index); index++) {
		if (index != dump->cursor->dev_index)
			*dump->cursor = (struct genl_cursor){ dump->cursor->began, index };
		dump->dev = ref.dev;
		if (rdmastat_device_live(ref.dev) && wanted(dump)) {
			down_read(&ref.dev->provider_rwsem);
			err = visit(dump);
			up_read(&ref.dev->provider_rwsem);
		}
		rdmastat_device_put(&ref);
	}
	return err;
}

static int dump_devices(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct genl_dump dump = { msg, cb, (void *)cb->ctx, sock_net(cb->skb->sk) };
	const struct nlattr *max_age = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, RDMASTAT_A_MAX_AGE);
	struct genl_cursor *cursor = dump.cursor;
	bool first = !cursor->began;
	int err;

	if (first) {
		rdmastat_index_settle_providers();
		cursor->began = ktime_get();
	}
	dump.reader.asked = cursor->began;
	dump.reader.as_of = ktime_sub_ms(cursor->began, max_age ? nla_get_u32(max_age) : 0);

	/* All devices work at once, so that silent ones do not add up. */
	if (first && handlers[command(cb)].refresh) {
		visit_devices(&dump, start_queries);
		cursor->dev_index = 0;
	}

	err = visit_devices(&dump, handlers[command(cb)].dump);
	return err == -EMSGSIZE && msg->len ? msg->len : err;
}

static const struct genl_small_ops ops[] = {
	{ .cmd = RDMASTAT_CMD_NETNS_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_MR_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_FLOW_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_PORT_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_SET_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_STATUS_GET, .dumpit = dump_devices },
};

static const struct nla_policy policy[RDMASTAT_A_MAX_AGE + 1] = {
	[RDMASTAT_A_DEV_INDEX] = { .type = NLA_U32 },
	[RDMASTAT_A_MAX_AGE] = { .type = NLA_U32 },
};

static struct genl_family family __ro_after_init = {
	.name = RDMASTAT_GENL_NAME,
	.version = RDMASTAT_GENL_VERSION,
	.module = THIS_MODULE,
	.maxattr = ARRAY_SIZE(policy) - 1,
	.policy = policy,
	.netnsok = true,
	.parallel_ops = true,
	.small_ops = ops,
	.n_small_ops = ARRAY_SIZE(ops),
};

int rdmastat_genl_init(void)
{
	return genl_register_family(&family);
}

void rdmastat_genl_exit(void)
{
	genl_unregister_family(&family);
}
