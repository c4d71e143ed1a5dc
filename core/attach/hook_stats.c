// SPDX-License-Identifier: GPL-2.0
/* Answering the readers of ib_core's hw_counters. */
#include "../optional.h"
#include "../snapshot.h"
#include "call.h"
#include "counter.h"

static struct rdmastat_port *taken_port(struct rdmastat_device *dev, u32 num)
{
	return dev && num < dev->num_ports && READ_ONCE(dev->ports[num].books.taken) ?
	       &dev->ports[num] : NULL;
}

/*
 * Told that all values are new, ib_core would keep them for a lifespan on top of
 * ours. So we say that of none, unless it may be answering netlink, which asks
 * for index 0 and shows as many values as we return.
 */
static int answer(struct rdmastat_port *port, struct rdma_hw_stats *stats, int index)
{
	int filled = 0;

	down_read(&port->dev->provider_rwsem);
	if (!index && !port->dev->owns_binding)
		filled = rdmastat_snapshot_counters(port, stats);
	else
		stats->value[index] = rdmastat_snapshot_counter(port, index);
	up_read(&port->dev->provider_rwsem);
	return filled;
}

static int get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
			u32 port_num, int index)
{
	struct hook_call call;
	struct rdmastat_port *port = taken_port(hook_enter(&call, ibdev), port_num);

	if (port && stats == port->books.stats && index >= 0 && index < stats->num_counters)
		return hook_leave(&call, answer(port, stats, index));
	return hook_leave(&call, call.driver->get_hw_stats(ibdev, stats, port_num, index));
}

/* ib_core calls this only where netlink requests are left to it. */
static int modify_hw_stat(struct ib_device *ibdev, u32 port_num,
			  unsigned int index, bool enable)
{
	struct hook_call call;
	struct rdmastat_port *port = taken_port(hook_enter(&call, ibdev), port_num);

	if (port)
		return hook_leave(&call, rdmastat_optional_switch(port, index, enable));
	return hook_leave(&call, call.driver->modify_hw_stat(ibdev, port_num, index, enable));
}

/* ib_core leaves out of its sum a set that it cannot read. Ours are in already. */
static int counter_update_stats(struct rdma_counter *counter)
{
	struct hook_call call;
	struct rdmastat_device *dev = hook_enter(&call, counter->device);
	struct rdmastat_port *port = taken_port(dev, counter->port);
	bool ours = false;

	if (port) {
		mutex_lock(&dev->lock);
		ours = rdmastat_counter_lost(counter) || rdmastat_set_of_counter(dev, counter);
		mutex_unlock(&dev->lock);
	}
	return hook_leave(&call, ours ? -EALREADY : call.driver->counter_update_stats(counter));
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
