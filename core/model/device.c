// SPDX-License-Identifier: GPL-2.0
/* A device as the sum of its parts. */
#include <linux/slab.h>

#include "../ib/restrack.h"
#include "device.h"
#include "flow.h"
#include "metering.h"
#include "mr.h"
#include "rescan.h"
#include "sets.h"
#include "watch.h"

static void destroy_parts(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_failures_free(dev->qps.watch.failures);
	rdmastat_flows_free(dev->flows);
	rdmastat_mrs_free(dev->mrs);
	rdmastat_sets_destroy(&dev->sets);
	if (dev->usages.base)
		rdmastat_usages_destroy(&dev->usages);
	rdmastat_for_each_port(port, dev)
		rdmastat_port_destroy(port);
}

/* On failure too, the caller calls destroy_parts(). */
static int init_parts(struct rdmastat_device *dev)
{
	struct rdmastat_base *base = &dev->base;
	int err;
	u32 i;

	for (i = 0; i < base->num_ports; i++) {
		err = rdmastat_port_init(&dev->ports[i], base, i);
		if (err)
			return err;
	}

	err = rdmastat_usages_init(&dev->usages, base);
	if (err)
		return err;

	err = rdmastat_sets_init(&dev->sets, &dev->usages, dev->ports);
	if (err)
		return err;
	rdmastat_qps_init(&dev->qps, &dev->sets, rdmastat_rescan_work);
	rdmastat_metering_init(&dev->qps);
	err = rdmastat_watch_init(&dev->qps);
	if (err)
		return err;

	if (rdmastat_restrack_usable(base->ibdev)) {
		dev->mrs = rdmastat_mrs_alloc(&dev->usages);
		if (!dev->mrs)
			return -ENOMEM;
	}

	if (base->driver.read_counters && rdmastat_is_port(base, 1)) {
		dev->flows = rdmastat_flows_alloc(&dev->usages, &dev->ports[1]);
		if (!dev->flows)
			return -ENOMEM;
	}
	return 0;
}

struct rdmastat_device *rdmastat_device_alloc(struct ib_device *ibdev)
{
	u32 num_ports = rdma_end_port(ibdev) + 1;
	struct rdmastat_device *dev;
	struct rdmastat_base *base;
	int err;

	dev = kvzalloc(struct_size(dev, ports, num_ports), GFP_KERNEL);
	if (!dev)
		return ERR_PTR(-ENOMEM);

	base = &dev->base;
	base->ibdev = ibdev;
	base->driver = ibdev->ops;
	base->num_ports = num_ports;
	base->provider.ready_at = jiffies;
	INIT_LIST_HEAD(&base->provider.node);
	init_rwsem(&base->provider.rwsem);
	mutex_init(&base->lock);
	mutex_init(&dev->config_lock);

	err = init_srcu_struct(&dev->srcu);
	if (err)
		goto err_free;
	err = rdmastat_scheduler_init(&base->scheduler, &base->lock, &ibdev->dev, ibdev->index);
	if (err)
		goto err_srcu;
	err = init_parts(dev);
	if (err)
		goto err_parts;
	return dev;

err_parts:
	destroy_parts(dev);
	rdmastat_scheduler_destroy(&base->scheduler);
err_srcu:
	cleanup_srcu_struct(&dev->srcu);
err_free:
	kvfree(dev);
	return ERR_PTR(err);
}

void rdmastat_device_free(struct rdmastat_device *dev)
{
	rdmastat_scheduler_destroy(&dev->base.scheduler);
	destroy_parts(dev);
	cleanup_srcu_struct(&dev->srcu);
	kvfree(dev);
}

/* For a request that @net makes now, about all ports. */
struct rdmastat_view rdmastat_device_view(struct rdmastat_device *dev, const struct net *net)
{
	ktime_t now = ktime_get();

	return (struct rdmastat_view){
		.ibdev = dev->base.ibdev,
		.sets = &dev->sets,
		.qps = &dev->qps,
		.mrs = dev->mrs,
		.flows = dev->flows,
		.net = net,
		.asked_at = now,
		.as_of = now,
	};
}

static void lock_provider(struct rdmastat_device *dev)
{
	mutex_lock(&dev->config_lock);
	down_write(&dev->base.provider.rwsem);
}

static void unlock_provider(struct rdmastat_device *dev)
{
	up_write(&dev->base.provider.rwsem);
	mutex_unlock(&dev->config_lock);
}

/* Keep out everyone who uses the provider, until rdmastat_device_end_change(). */
void rdmastat_device_begin_change(struct rdmastat_device *dev)
{
	lock_provider(dev);
	if (rdmastat_scheduler_try_pause(&dev->base.scheduler))
		return;

	/* Sit out slow firmware while readers and verbs can get past. */
	unlock_provider(dev);
	rdmastat_scheduler_pause(&dev->base.scheduler);
	lock_provider(dev);
}

void rdmastat_device_end_change(struct rdmastat_device *dev)
{
	rdmastat_scheduler_resume(&dev->base.scheduler);
	unlock_provider(dev);
}

/* What looked like a reset has made or ended a bond, so its port sums other members. */
static void change_members(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	unsigned int i;

	dev->base.resets--;
	rdmastat_for_each_port(port, dev) {
		port->link.history = (struct rdmastat_link_history){};
		for (i = 0; i < port->layout->num_named; i++)
			if (rdmastat_sets_index(&dev->sets, port->num, i) < 0)
				rdmastat_totals_forget(&port->totals, i);
	}
}

void rdmastat_device_add_provider(struct rdmastat_device *dev, const struct rdmastat_provider *ops,
				  const struct rdmastat_attachment *attachment)
{
	struct rdmastat_base *base = &dev->base;
	struct rdmastat_port *port;

	mutex_lock(&base->lock);
	base->provider.ops = ops;
	base->provider.attachment = *attachment;
	base->scheduler.on_demand = ops->on_demand;
	base->scheduler.min_interval_ms = ops->min_interval_ms;
	/* The provider may just have talked to the firmware. */
	base->scheduler.next_query = ktime_add_ms(ktime_get(), ops->min_interval_ms);
	rdmastat_for_each_port(port, dev)
		rdmastat_port_add_provider(port);
	rdmastat_sets_add_provider(&dev->sets);
	if (base->is_back && base->bonded != attachment->bonded)
		change_members(dev);
	base->is_back = false;
	base->bonded = attachment->bonded;
	rdmastat_watch_choose_mode(&dev->qps);
	mutex_unlock(&base->lock);
}

void rdmastat_device_remove_provider(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_mrs_remove_provider(dev->mrs);

	mutex_lock(&dev->base.lock);
	if (!rdmastat_sets_in_hardware(&dev->sets))
		rdmastat_qps_unlink(&dev->qps);
	rdmastat_sets_remove_provider_unlocks(&dev->sets);
	rdmastat_for_each_port(port, dev)
		rdmastat_port_remove_provider(port);
	dev->base.provider.ops = NULL;
	rdmastat_watch_choose_mode(&dev->qps);
	atomic_set(&dev->base.provider.faults, 0);
	mutex_unlock(&dev->base.lock);
}
