// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core moves a device to another namespace by removing it and adding it again,
 * and does not say that it will be back. So what its books have no place for is
 * kept for a while after every removal, under the device's index. That is not
 * reused before two billion other devices have come.
 */
#include <linux/slab.h>

#include "move.h"

#define KEEP_FOR	(600 * HZ)

struct luggage {
	struct list_head node;
	u32 index;
	unsigned long expires;
	bool on_demand;
	unsigned int min_interval_ms;
	u32 num_ports;
	struct port_luggage {
		struct rdmastat_layout *layout, *set_layout;
		bool set_layout_exact;
		struct rdmastat_tally tally;
		u32 signature;
	} ports[];
};

static DEFINE_MUTEX(luggage_lock);
static LIST_HEAD(left_luggage);

static void luggage_free(struct luggage *luggage)
{
	u32 i;

	for (i = 0; i < luggage->num_ports; i++) {
		rdmastat_tally_destroy(&luggage->ports[i].tally);
		rdmastat_layout_free(luggage->ports[i].layout);
		rdmastat_layout_free(luggage->ports[i].set_layout);
	}
	kfree(luggage);
}

static void discard(bool everything)
{
	struct luggage *luggage, *next;

	lockdep_assert_held(&luggage_lock);

	list_for_each_entry_safe(luggage, next, &left_luggage, node) {
		if (everything || time_after(jiffies, luggage->expires)) {
			list_del(&luggage->node);
			luggage_free(luggage);
		}
	}
}

void rdmastat_move_depart(struct rdmastat_device *dev)
{
	struct luggage *luggage = kzalloc(struct_size(luggage, ports, dev->num_ports), GFP_KERNEL);
	struct rdmastat_port *port;

	if (!luggage) {
		dev_warn(&dev->ibdev->dev, "rdmastat: no memory, so some totals will not survive a move\n");
		return;
	}

	luggage->index = dev->ibdev->index;
	luggage->expires = jiffies + KEEP_FOR;
	luggage->on_demand = dev->on_demand;
	luggage->min_interval_ms = dev->queue.min_interval_ms;
	luggage->num_ports = dev->num_ports;
	rdmastat_for_each_port(port, dev) {
		swap(luggage->ports[port->num].layout, port->layout);
		swap(luggage->ports[port->num].set_layout, port->set_layout);
		luggage->ports[port->num].set_layout_exact = port->set_layout_exact;
		swap(luggage->ports[port->num].tally, port->tally);
		luggage->ports[port->num].signature = port->signature;
	}

	mutex_lock(&luggage_lock);
	discard(false);
	list_add(&luggage->node, &left_luggage);
	mutex_unlock(&luggage_lock);
}

static void unpack(struct rdmastat_port *port, struct port_luggage *from)
{
	unsigned int i;

	if (from->layout->num_driver != port->layout->num_driver)
		return;

	for (i = 0; i < port->layout->num_driver; i++)
		port->layout->slots[i].width = from->layout->slots[i].width;
	swap(port->set_layout, from->set_layout);
	port->set_layout_exact = from->set_layout_exact;
	swap(port->tally, from->tally);
	swap(port->tally.stats->descs, from->tally.stats->descs);
	port->signature = from->signature;
}

void rdmastat_move_arrive(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	struct luggage *luggage;

	mutex_lock(&luggage_lock);
	list_for_each_entry(luggage, &left_luggage, node) {
		if (luggage->index != dev->ibdev->index || luggage->num_ports != dev->num_ports)
			continue;

		dev->on_demand = luggage->on_demand;
		dev->queue.min_interval_ms = luggage->min_interval_ms;
		rdmastat_for_each_port(port, dev)
			unpack(port, &luggage->ports[port->num]);
		list_del(&luggage->node);
		luggage_free(luggage);
		break;
	}
	discard(false);
	mutex_unlock(&luggage_lock);
}

void rdmastat_move_exit(void)
{
	mutex_lock(&luggage_lock);
	discard(true);
	mutex_unlock(&luggage_lock);
}
