// SPDX-License-Identifier: GPL-2.0
/* The settings of a port that nldev has no attribute for. */
#include <linux/nospec.h>

#include "../lib/refuse.h"
#include "../model/index.h"
#include "../model/metering.h"
#include "port_set.h"

static int set_port(struct rdmastat_device *dev, struct genl_info *info)
{
	u32 port = nla_get_u32(info->attrs[RDMASTAT_A_PORT]);
	const struct net *net = genl_info_net(info);

	if (!dev || (!net_eq(net, &init_net) && !rdma_dev_access_netns(dev->base.ibdev, net)))
		return refuse(info->extack, -ENODEV, "No such RDMA device");
	if (!rdmastat_is_host(dev->base.ibdev, net))
		return refuse(info->extack, -EPERM,
			      "Only the host's network namespace may change that");
	if (!rdmastat_is_port(&dev->base, port))
		return refuse(info->extack, -EINVAL, "No such port");
	if (!rdmastat_serves(&dev->base, true))
		return refuse(info->extack, -EBUSY, "The device is being attached or removed");

	return rdmastat_metering_switch(&dev->qps, array_index_nospec(port, dev->base.num_ports),
					nla_get_u32(info->attrs[RDMASTAT_A_OWNER_BYTES]),
					info->extack);
}

int rdmastat_genl_port_set(struct sk_buff *skb, struct genl_info *info)
{
	struct rdmastat_ref ref;
	u32 index;
	int err;

	if (!info->attrs[RDMASTAT_A_DEV_INDEX] || !info->attrs[RDMASTAT_A_PORT] ||
	    !info->attrs[RDMASTAT_A_OWNER_BYTES])
		return refuse(info->extack, -EINVAL, "A device, a port and a setting are required");

	index = nla_get_u32(info->attrs[RDMASTAT_A_DEV_INDEX]);
	rdmastat_index_wait_ready(index, true);
	rdmastat_device_get(&ref, index);
	err = set_port(ref.dev, info);
	rdmastat_device_put(&ref);
	return err;
}
