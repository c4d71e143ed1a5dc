// SPDX-License-Identifier: GPL-2.0
/* Our generic netlink family, for what nldev has no command for. */
#include <net/genetlink.h>
#include <uapi/rdmastat.h>

#include "genl.h"
#include "index.h"
#include "set.h"
#include "snapshot.h"
#include "stats.h"

struct netns_cursor {
	unsigned long dev_index;
	unsigned long cookie;
	u32 port;
	/* When the dump reached this port. */
	ktime_t asked;
};

static_assert(sizeof(struct netns_cursor) <= sizeof_field(struct netlink_callback, ctx));

static struct genl_family family;

static int put_counters(struct sk_buff *msg, const struct rdma_hw_stats *stats)
{
	struct nlattr *nest;
	unsigned int i;

	rdmastat_for_each_enabled(i, stats) {
		nest = nla_nest_start(msg, RDMASTAT_A_COUNTER);
		if (!nest ||
		    nla_put_string(msg, RDMASTAT_A_COUNTER_NAME, stats->descs[i].name) ||
		    nla_put_u64_64bit(msg, RDMASTAT_A_COUNTER_VALUE, stats->value[i],
				      RDMASTAT_A_COUNTER_PAD))
			return -EMSGSIZE;
		nla_nest_end(msg, nest);
	}
	return 0;
}

static int put_share(struct sk_buff *msg, const struct rdmastat_port *port,
		     const struct rdmastat_account *account)
{
	const struct rdmastat_share *share = &account->shares[port->num];
	const struct ib_device *ibdev = port->dev->ibdev;
	const struct rdmastat_set *set;
	u32 sets = 0, qps = 0;

	list_for_each_entry(set, &share->sets, share_node) {
		sets += rdmastat_set_listed(set);
		qps += set->num_qps;
	}

	if (nla_put_u32(msg, RDMASTAT_A_DEV_INDEX, ibdev->index) ||
	    nla_put_string(msg, RDMASTAT_A_DEV_NAME, dev_name(&ibdev->dev)) ||
	    nla_put_u32(msg, RDMASTAT_A_PORT, port->num) ||
	    nla_put_u64_64bit(msg, RDMASTAT_A_NETNS_COOKIE, account->cookie, RDMASTAT_A_PAD) ||
	    (!account->gone && nla_put_u32(msg, RDMASTAT_A_NETNS_INODE, account->inode)) ||
	    nla_put_u32(msg, RDMASTAT_A_SETS, sets) ||
	    nla_put_u32(msg, RDMASTAT_A_QPS, qps) ||
	    nla_put_u32(msg, RDMASTAT_A_UNCOUNTED_QPS, share->uncounted_qps) ||
	    nla_put_u64_64bit(msg, RDMASTAT_A_MISSED_BINDS, share->missed_binds, RDMASTAT_A_PAD))
		return -EMSGSIZE;
	return 0;
}

static int put_netns(struct sk_buff *msg, struct netlink_callback *cb,
		     struct rdmastat_port *port, const struct rdmastat_account *account)
{
	struct rdma_hw_stats *stats;
	void *header;
	int err;

	header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			     &family, NLM_F_MULTI, RDMASTAT_CMD_NETNS_GET);
	if (!header)
		return -EMSGSIZE;

	stats = rdmastat_snapshot_account(port, account);
	err = stats ? put_share(msg, port, account) ?: put_counters(msg, stats) : -ENOMEM;
	rdmastat_stats_free(stats);
	if (err)
		genlmsg_cancel(msg, header);
	else
		genlmsg_end(msg, header);
	return err;
}

static int dump_port(struct sk_buff *msg, struct netlink_callback *cb,
		     struct rdmastat_port *port)
{
	struct netns_cursor *cursor = (void *)cb->ctx;
	struct net *net = sock_net(cb->skb->sk);
	struct rdmastat_device *dev = port->dev;
	struct rdmastat_account *account;
	int err;

	cursor->asked = cursor->asked ?: ktime_get();
	rdmastat_snapshot_refresh_visible(port, net, cursor->asked);

	xa_for_each_start(&dev->accounts, cursor->cookie, account, cursor->cookie) {
		if (!rdmastat_sees(dev, net, account))
			continue;
		err = put_netns(msg, cb, port, account);
		if (err)
			return err;
	}
	cursor->cookie = 0;
	cursor->asked = 0;
	return 0;
}

static int dump_device(struct sk_buff *msg, struct netlink_callback *cb,
		       struct rdmastat_device *dev)
{
	struct netns_cursor *cursor = (void *)cb->ctx;
	int err = 0;

	if (!rdmastat_device_live(dev) ||
	    !rdma_dev_access_netns(dev->ibdev, sock_net(cb->skb->sk)))
		return 0;

	down_read(&dev->provider_rwsem);
	mutex_lock(&dev->lock);
	for (cursor->port = cursor->port ?: 1; cursor->port < dev->num_ports; cursor->port++) {
		err = dump_port(msg, cb, &dev->ports[cursor->port]);
		if (err)
			break;
	}
	mutex_unlock(&dev->lock);
	up_read(&dev->provider_rwsem);
	return err;
}

static int netns_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct netns_cursor *cursor = (void *)cb->ctx;
	unsigned long index = cursor->dev_index;
	struct rdmastat_ref ref;
	int err = 0;

	for (; !err && rdmastat_device_get_next(&ref, &index); index++) {
		if (index != cursor->dev_index)
			*cursor = (struct netns_cursor){ .dev_index = index };
		err = dump_device(msg, cb, ref.dev);
		rdmastat_device_put(&ref);
	}
	return err == -EMSGSIZE && msg->len ? msg->len : err;
}

static const struct nla_policy no_attributes[1];

static const struct genl_ops ops[] = {
	{
		.cmd = RDMASTAT_CMD_NETNS_GET,
		.dumpit = netns_dump,
		.policy = no_attributes,
		.maxattr = 0,
	},
};

static struct genl_family family __ro_after_init = {
	.name = RDMASTAT_GENL_NAME,
	.version = RDMASTAT_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int rdmastat_genl_init(void)
{
	return genl_register_family(&family);
}

void rdmastat_genl_exit(void)
{
	genl_unregister_family(&family);
}
