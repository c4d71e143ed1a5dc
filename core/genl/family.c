// SPDX-License-Identifier: GPL-2.0
/* Our generic netlink family, for what nldev has no command for. */
#include "../index.h"
#include "dump.h"
#include "genl.h"

static_assert(sizeof(struct genl_cursor) <= sizeof_field(struct netlink_callback, ctx));

static struct genl_family family;

static u8 command(const struct netlink_callback *cb)
{
	return ((const struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

/* Every record names its device and namespace. Called with dev->lock held. */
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
	    nla_put_u64_64bit(msg, RDMASTAT_A_NETNS_COOKIE, account->cookie, RDMASTAT_A_PAD) ||
	    (!account->gone && nla_put_u32(msg, RDMASTAT_A_NETNS_INODE, account->inode))) {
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

int genl_put_pid(struct sk_buff *msg, struct pid *pid)
{
	pid_t number = pid_vnr(pid);

	return number ? nla_put_u32(msg, RDMASTAT_A_PID, number) : 0;
}

static int dump_device(struct genl_dump *dump)
{
	static int (* const handlers[])(struct genl_dump *) = {
		[RDMASTAT_CMD_NETNS_GET] = genl_dump_namespaces,
		[RDMASTAT_CMD_MR_GET] = genl_dump_mrs,
		[RDMASTAT_CMD_FLOW_GET] = genl_dump_flows,
	};
	struct rdmastat_device *dev = dump->dev;
	int err;

	if (!rdmastat_device_live(dev) || !rdma_dev_access_netns(dev->ibdev, dump->net))
		return 0;

	down_read(&dev->provider_rwsem);
	err = handlers[command(dump->cb)](dump);
	up_read(&dev->provider_rwsem);
	return err;
}

static int dump_devices(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct genl_dump dump = { msg, cb, (void *)cb->ctx, sock_net(cb->skb->sk) };
	unsigned long index = dump.cursor->dev_index;
	struct rdmastat_ref ref;
	int err = 0;

	if (nlmsg_attrlen(cb->nlh, GENL_HDRLEN)) {
		NL_SET_ERR_MSG(cb->extack, "The command takes no attributes");
		return -EINVAL;
	}

	for (; !err && rdmastat_device_get_next(&ref, &index); index++) {
		if (index != dump.cursor->dev_index)
			*dump.cursor = (struct genl_cursor){ .dev_index = index };
		dump.dev = ref.dev;
		err = dump_device(&dump);
		rdmastat_device_put(&ref);
	}
	return err == -EMSGSIZE && msg->len ? msg->len : err;
}

static const struct genl_small_ops ops[] = {
	{ .cmd = RDMASTAT_CMD_NETNS_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_MR_GET, .dumpit = dump_devices },
	{ .cmd = RDMASTAT_CMD_FLOW_GET, .dumpit = dump_devices },
};

static struct genl_family family __ro_after_init = {
	.name = RDMASTAT_GENL_NAME,
	.version = RDMASTAT_GENL_VERSION,
	.module = THIS_MODULE,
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
