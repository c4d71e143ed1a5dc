// SPDX-License-Identifier: GPL-2.0
/* The administrator's commands that nldev has no place for. */
#include <linux/nospec.h>

#include "../lib/refuse.h"
#include "../model/index.h"
#include "../model/metering.h"
#include "../model/vanished.h"
#include "change.h"

typedef int change_fn(struct rdmastat_device *dev, struct genl_info *info);

/* The request's port, or 0 if it names none. */
static u32 port_of(const struct rdmastat_device *dev, const struct genl_info *info)
{
	const struct nlattr *port = info->attrs[RDMASTAT_A_PORT];

	return port ? array_index_nospec(nla_get_u32(port), dev->base.num_ports) : 0;
}

static int check(const struct rdmastat_device *dev, struct genl_info *info)
{
	const struct nlattr *port = info->attrs[RDMASTAT_A_PORT];
	const struct net *net = genl_info_net(info);

	if (!dev || (!net_eq(net, &init_net) && !rdma_dev_access_netns(dev->base.ibdev, net)))
		return refuse(info->extack, -ENODEV, "No such RDMA device");
	if (!rdmastat_is_host(dev->base.ibdev, net))
		return refuse(info->extack, -EPERM,
			      "Only the host's network namespace may change that");
	if (port && !rdmastat_is_port(&dev->base, nla_get_u32(port)))
		return refuse(info->extack, -EINVAL, "No such port");
	if (!rdmastat_serves(&dev->base, true))
		return refuse(info->extack, -EBUSY, "The device is being attached or removed");
	return 0;
}

static int change_device(struct genl_info *info, change_fn *change)
{
	u32 index = nla_get_u32(info->attrs[RDMASTAT_A_DEV_INDEX]);
	struct rdmastat_ref ref;
	int err;

	rdmastat_index_wait_ready(index, true);
	rdmastat_device_get(&ref, index);
	err = check(ref.dev, info);
	if (!err)
		err = change(ref.dev, info);
	rdmastat_device_put(&ref);
	return err;
}

static int set_port(struct rdmastat_device *dev, struct genl_info *info)
{
	return rdmastat_metering_switch(&dev->qps, port_of(dev, info),
					nla_get_u32(info->attrs[RDMASTAT_A_OWNER_BYTES]),
					info->extack);
}

int rdmastat_genl_port_set(struct sk_buff *skb, struct genl_info *info)
{
	if (!info->attrs[RDMASTAT_A_DEV_INDEX] || !info->attrs[RDMASTAT_A_PORT] ||
	    !info->attrs[RDMASTAT_A_OWNER_BYTES])
		return refuse(info->extack, -EINVAL, "A device, a port and a setting are required");

	return change_device(info, set_port);
}

static int dismiss_link(struct rdmastat_device *dev, struct genl_info *info)
{
	struct rdmastat_link *link = &dev->ports[port_of(dev, info)].link;
	bool lost;

	mutex_lock(&dev->base.lock);
	lost = rdmastat_link_is_lost(link);
	link->history.dismissed |= lost;
	mutex_unlock(&dev->base.lock);
	return lost ? 0 : refuse(info->extack, -ENOENT, "The port has not lost its link");
}

static int dismiss_owner(struct rdmastat_device *dev, struct genl_info *info)
{
	struct rdmastat_owner owner = {
		.kind = array_index_nospec(nla_get_u32(info->attrs[RDMASTAT_A_OWNER_KIND]),
					   RDMASTAT_OWNER_MAX + 1),
		.id = nla_get_u64(info->attrs[RDMASTAT_A_OWNER_ID]),
	};
	int err;

	mutex_lock(&dev->base.lock);
	err = rdmastat_usages_forget(&dev->usages, &owner);
	if (!err)
		rdmastat_failures_forget(dev->qps.watch.failures, &owner);
	mutex_unlock(&dev->base.lock);
	return err ? refuse(info->extack, err, "No such owner has ended") : 0;
}

int rdmastat_genl_dismiss(struct sk_buff *skb, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;

	if (!attrs[RDMASTAT_A_DEV_INDEX] ||
	    !attrs[RDMASTAT_A_OWNER_KIND] != !attrs[RDMASTAT_A_OWNER_ID])
		return refuse(info->extack, -EINVAL,
			      "A device is required, and an owner has a kind and an id");

	if (attrs[RDMASTAT_A_OWNER_KIND])
		return change_device(info, dismiss_owner);
	if (attrs[RDMASTAT_A_PORT])
		return change_device(info, dismiss_link);
	if (!rdmastat_sees_node(genl_info_net(info)) ||
	    !rdmastat_vanished_dismiss(nla_get_u32(attrs[RDMASTAT_A_DEV_INDEX])))
		return refuse(info->extack, -ENODEV, "No such RDMA device has vanished");
	return 0;
}
