// SPDX-License-Identifier: GPL-2.0
/* Copies of links, for netlink. As in sysfs, other namespaces get the state and no counters. */
#include <linux/pci.h>

#include "set.h"
#include "snapshot_link.h"

static unsigned long visible_parts(const struct rdmastat_view *view,
				   const struct rdmastat_link *link)
{
	bool all = rdmastat_view_is_host(view);

	return rdmastat_link_parts(link) & (all ? ULONG_MAX : BIT(RDMASTAT_LINK_STATE));
}

void rdmastat_refresh_links(const struct rdmastat_view *view)
{
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_port_sets *of_port;
	struct rdmastat_refresh refresh;

	mutex_lock(&base->lock);
	rdmastat_for_each_port_sets(of_port, view->sets) {
		struct rdmastat_link *link = &of_port->port->link;

		refresh = rdmastat_port_refresh(of_port->port, view);
		do {
			rdmastat_link_add_queries(link, visible_parts(view, link), &refresh);
		} while (rdmastat_refresh_wait_unlocks(&refresh, &base->scheduler));
	}
	mutex_unlock(&base->lock);
}

static int copy_link(const struct rdmastat_link *link, unsigned long parts,
		     struct rdmastat_record *record)
{
	struct rdmastat_link_record *copy = &record->link;
	int lanes = ib_width_enum_to_int(link->state.width);
	unsigned int i, part;

	copy->has_state = link->queries[RDMASTAT_LINK_STATE].answered;
	copy->state = link->state.state;
	copy->phys_state = link->state.phys_state;
	copy->mbps = max(lanes, 0) * rdmastat_link_lane_mbps(link->state.speed, NULL);
	copy->lost = rdmastat_link_is_lost(link);
	copy->dropped_at = link->history.dropped_at;
	copy->returned_at = link->history.returned_at;
	copy->saturated = link->saturated;

	record->stats = rdmastat_stats_alloc(rdmastat_link_descs, RDMASTAT_LINK_COUNTERS);
	if (!record->stats)
		return -ENOMEM;

	for (i = 0; i < RDMASTAT_LINK_COUNTERS; i++) {
		part = rdmastat_link_part_of(i);
		record->stats->value[i] = rdmastat_link_total(link, i);
		if (!(parts & BIT(part)) || !link->queries[part].answered ||
		    !(link->history.known & BIT(i)))
			__set_bit(i, record->stats->is_disabled);
	}
	return 0;
}

/* Older kernels do not export ib_device_get_netdev(). */
static struct net_device *get_netdev(struct ib_device *ibdev, u32 port)
{
	struct ib_port_data *data = &ibdev->port_data[port];
	struct net_device *netdev;
	unsigned long flags;

	if (ibdev->ops.get_netdev)
		return ibdev->ops.get_netdev(ibdev, port);

	spin_lock_irqsave(&data->netdev_lock, flags);
	netdev = rcu_dereference_protected(data->netdev, lockdep_is_held(&data->netdev_lock));
	dev_hold(netdev);
	spin_unlock_irqrestore(&data->netdev_lock, flags);
	return netdev;
}

static void copy_names(const struct rdmastat_view *view, struct rdmastat_record *record)
{
	struct net_device *netdev = get_netdev(view->ibdev, record->port);
	struct device *function = view->ibdev->dev.parent;

	if (netdev && net_eq(dev_net(netdev), view->net))
		strscpy(record->link.netdev, netdev->name, sizeof(record->link.netdev));
	dev_put(netdev);

	while (function && !dev_is_pci(function))
		function = function->parent;
	record->link.pci = function ? dev_name(function) : NULL;
	record->link.ethernet =
		rdma_port_get_link_layer(view->ibdev, record->port) == IB_LINK_LAYER_ETHERNET;
}

int rdmastat_snapshot_link(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			   struct rdmastat_record *record)
{
	struct rdmastat_base *base = view->sets->base;
	const struct rdmastat_link *link;
	int err = -ENOENT;

	mutex_lock(&base->lock);
	for (; cursor->id < base->num_ports; cursor->id++) {
		link = &view->sets->ports[cursor->id].port->link;
		if (visible_parts(view, link)) {
			err = copy_link(link, visible_parts(view, link), record);
			break;
		}
	}
	mutex_unlock(&base->lock);
	if (err)
		return err;

	record->port = cursor->id;
	copy_names(view, record);
	return 0;
}
