// SPDX-License-Identifier: GPL-2.0
/* Answering the readers of ib_core's hw_counters. */
#include "../model/file.h"
#include "../model/optional.h"
#include "hooks.h"

static struct rdmastat_port *claimed_port(struct rdmastat_device *dev, u32 num)
{
	if (!dev || num >= dev->base.num_ports || !READ_ONCE(dev->ports[num].stock.claimed))
		return NULL;
	return &dev->ports[num];
}

/*
 * Told that all values are new, ib_core would keep them for a lifespan on top of
 * ours. So we say that of none, unless it may be answering netlink, which asks
 * for index 0 and shows as many values as we return.
 */
static int answer(struct rdmastat_device *dev, u32 port, struct rdma_hw_stats *stats, int index)
{
	if (!index && dev->sets.left_to_stock)
		return rdmastat_file_read_all(&dev->sets, port, stats);

	stats->value[index] = rdmastat_file_read(&dev->sets, port, index);
	return 0;
}

static int get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 num, int index)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, ibdev);
	struct rdmastat_port *port = claimed_port(dev, num);

	if (port && stats == port->stock.stats && index >= 0 && index < stats->num_counters)
		return rdmastat_call_leave(&call, answer(dev, num, stats, index));
	return rdmastat_call_leave(&call, call.driver->get_hw_stats(ibdev, stats, num, index));
}

/* ib_core calls this only where netlink requests are left to it. */
static int modify_hw_stat(struct ib_device *ibdev, u32 num, unsigned int index, bool enable)
{
	struct rdmastat_call call;
	struct rdmastat_port *port = claimed_port(rdmastat_call_enter(&call, ibdev), num);

	if (port)
		return rdmastat_call_leave(&call, rdmastat_optional_switch(port, index, enable));
	return rdmastat_call_leave(&call, call.driver->modify_hw_stat(ibdev, num, index, enable));
}

/* ib_core leaves out of its sum a set that it cannot read. Ours are in already. */
static int counter_update_stats(struct rdma_counter *counter)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, counter->device);
	bool ours = false;

	if (claimed_port(dev, counter->port)) {
		mutex_lock(&dev->base.lock);
		ours = rdmastat_ibcounter_lost(counter) ||
		       rdmastat_set_of_counter(&dev->sets, counter);
		mutex_unlock(&dev->base.lock);
	}
	if (ours)
		return rdmastat_call_leave(&call, -EALREADY);
	return rdmastat_call_leave(&call, call.driver->counter_update_stats(counter));
}

void rdmastat_hook_stats(struct rdmastat_device *dev)
{
	hook(dev, get_hw_stats);
	hook(dev, modify_hw_stat);
	hook(dev, counter_update_stats);
}

void rdmastat_unhook_stats(struct rdmastat_device *dev)
{
	unhook(dev, counter_update_stats);
	unhook(dev, modify_hw_stat);
	unhook(dev, get_hw_stats);
}
