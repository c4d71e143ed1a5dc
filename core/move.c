// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core moves a device to another namespace by removing it and adding it again,
 * and does not say that it will be back. So what it has no place for is
 * saved for a while after every removal, under the device's index. That is not
 * reused before two billion other devices have come.
 */
#include <linux/slab.h>

#include "move.h"

#define KEEP_FOR	(600 * HZ)

struct saved_device {
	struct list_head node;
	u32 index;
	unsigned long expires;
	bool on_demand;
	unsigned int min_interval_ms;
	u32 num_ports;
	struct saved_port {
		struct rdmastat_layout *layout, *set_layout;
		bool set_layout_exact;
		struct rdmastat_totals totals;
		u32 signature;
	} ports[];
};

static DEFINE_MUTEX(saved_lock);
static LIST_HEAD(saved_devices);

static void saved_free(struct saved_device *saved)
{
	u32 i;

	for (i = 0; i < saved->num_ports; i++) {
		rdmastat_totals_destroy(&saved->ports[i].totals);
		rdmastat_layout_free(saved->ports[i].layout);
		rdmastat_layout_free(saved->ports[i].set_layout);
	}
	kfree(saved);
}

static void discard(bool everything)
{
	struct saved_device *saved, *next;

	lockdep_assert_held(&saved_lock);

	list_for_each_entry_safe(saved, next, &saved_devices, node) {
		if (everything || time_after(jiffies, saved->expires)) {
			list_del(&saved->node);
			saved_free(saved);
		}
	}
}

static void save_port(struct rdmastat_port_sets *sets, struct saved_port *to)
{
	swap(to->layout, sets->port->layout);
	swap(to->set_layout, sets->layout);
	to->set_layout_exact = sets->layout_exact;
	swap(to->totals, sets->port->totals);
	to->signature = sets->port->signature;
}

void rdmastat_move_save(struct rdmastat_device *dev)
{
	u32 num_ports = dev->base.num_ports;
	struct saved_device *saved = kzalloc(struct_size(saved, ports, num_ports), GFP_KERNEL);
	struct rdmastat_port_sets *sets;

	if (!saved) {
		dev_warn(&dev->base.ibdev->dev, "rdmastat: no memory, so some totals will not survive a move\n");
		return;
	}

	saved->index = dev->base.ibdev->index;
	saved->expires = jiffies + KEEP_FOR;
	saved->on_demand = dev->base.scheduler.on_demand;
	saved->min_interval_ms = dev->base.scheduler.min_interval_ms;
	saved->num_ports = num_ports;
	rdmastat_for_each_port_sets(sets, &dev->sets)
		save_port(sets, &saved->ports[sets->port->num]);

	mutex_lock(&saved_lock);
	discard(false);
	list_add(&saved->node, &saved_devices);
	mutex_unlock(&saved_lock);
}

static void restore_port(struct rdmastat_port_sets *sets, struct saved_port *from)
{
	struct rdmastat_port *port = sets->port;
	unsigned int i;

	if (from->layout->num_driver != port->layout->num_driver)
		return;

	for (i = 0; i < port->layout->num_driver; i++)
		port->layout->slots[i].width = from->layout->slots[i].width;
	swap(sets->layout, from->set_layout);
	sets->layout_exact = from->set_layout_exact;
	swap(port->totals, from->totals);
	swap(port->totals.stats->descs, from->totals.stats->descs);
	port->signature = from->signature;
}

void rdmastat_move_restore(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	struct saved_device *saved;

	mutex_lock(&saved_lock);
	list_for_each_entry(saved, &saved_devices, node) {
		if (saved->index != dev->base.ibdev->index ||
		    saved->num_ports != dev->base.num_ports)
			continue;

		dev->base.scheduler.on_demand = saved->on_demand;
		dev->base.scheduler.min_interval_ms = saved->min_interval_ms;
		rdmastat_for_each_port(port, dev)
			restore_port(&dev->sets.ports[port->num], &saved->ports[port->num]);
		list_del(&saved->node);
		saved_free(saved);
		break;
	}
	discard(false);
	mutex_unlock(&saved_lock);
}

void rdmastat_move_exit(void)
{
	mutex_lock(&saved_lock);
	discard(true);
	mutex_unlock(&saved_lock);
}
