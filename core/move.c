// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core moves a device to another namespace by removing it and adding it again,
 * and does not say that it will be back. So what it has no place for is
 * saved for a while after every removal, under the device's index. That is not
 * reused before two billion other devices have come.
 */
#include <linux/slab.h>

#include "model/snapshot_owner.h"
#include "model/sum.h"
#include "move.h"

#define KEEP_FOR	(600 * HZ)

struct saved_device {
	struct list_head node;
	u32 index;
	unsigned long expires;
	bool on_demand;
	unsigned int min_interval_ms;
	u32 resets;
	ktime_t reset_at;
	struct list_head usages;
	struct rdmastat_failures *failures;
	u32 num_ports;
	struct saved_port {
		struct rdmastat_layout *layout, *set_layout;
		bool set_layout_exact, owner_bytes;
		struct rdmastat_totals totals;
		struct rdmastat_share *shares;
		struct rdmastat_link_history link;
	} ports[];
};

static DEFINE_MUTEX(saved_lock);
static LIST_HEAD(saved_devices);

/* Only such a device can be moved. */
static bool is_exclusive(const struct rdmastat_device *dev)
{
	return !rdma_dev_access_netns(dev->base.ibdev, NULL);
}

static void refresh_now(struct rdmastat_device *dev)
{
	struct rdmastat_view view = rdmastat_device_view(dev, &init_net);
	struct rdmastat_port *port;

	lockdep_assert_held(&dev->base.provider.rwsem);

	/* No value from before now will do, whatever the lifespan. */
	mutex_lock(&dev->base.lock);
	rdmastat_for_each_port(port, dev)
		port->changed_at = view.asked_at;
	mutex_unlock(&dev->base.lock);
	rdmastat_refresh_owners(&view);
}

/* Not their states: a driver may want rtnl for that, which its remover may hold. */
static void start_reading_links(struct rdmastat_device *dev)
{
	struct rdmastat_refresh refresh = { .since = ktime_get() };
	struct rdmastat_port *port;
	unsigned long parts;

	mutex_lock(&dev->base.lock);
	rdmastat_for_each_port(port, dev) {
		parts = rdmastat_link_parts(&port->link) & ~BIT(RDMASTAT_LINK_STATE);
		rdmastat_link_add_queries(&port->link, parts, &refresh);
	}
	mutex_unlock(&dev->base.lock);
}

/* Owners' sets are about to go to ib_core, which reads them for the port alone. */
void rdmastat_move_prepare(struct rdmastat_device *dev)
{
	/* Any other cannot come back. */
	if (!is_exclusive(dev) && !rdmastat_function_of(dev->base.ibdev))
		return;

	down_read(&dev->base.provider.rwsem);
	start_reading_links(dev);
	refresh_now(dev);
	up_read(&dev->base.provider.rwsem);
}

/* @former may be NULL. */
static void close_share(struct rdmastat_sets *sets, u32 port, struct rdmastat_usage *former)
{
	const struct rdmastat_layout *layout = sets->ports[port].port->layout;
	struct rdmastat_share *shares = sets->ports[port].shares;
	u64 part, *history = NULL;
	unsigned int i;

	if (former) {
		history = kcalloc(layout->capacity, sizeof(u64), GFP_NOIO);
		former->ports[port].history = history;
	}
	/* A provider that is not back yet has left its totals. */
	for (i = 0; i < layout->capacity; i++) {
		rdmastat_sum_host(sets, port, i, &part);
		shares[i].owned += part;
		if (history)
			history[i] = part;
	}
}

/* A namespace that gets the device back goes on from what it had. */
static void reopen_share(struct rdmastat_sets *sets, u32 port)
{
	struct rdmastat_port_usage *host = &sets->usages->host->ports[port];
	unsigned int i;

	for (i = 0; host->history && i < sets->ports[port].port->layout->capacity; i++)
		sets->ports[port].shares[i].owned -= host->history[i];
	kfree(host->history);
	host->history = NULL;
}

/*
 * The last host's part becomes an owner's history like any other, and so is not the new
 * host's. That waits until now, because ib_core ends its QPs after we have let go.
 */
void rdmastat_move_finish(struct rdmastat_device *dev)
{
	const struct rdmastat_owner *former = &dev->former_host;
	u32 i;

	if (!former->exited)
		return;

	down_read(&dev->base.provider.rwsem);
	refresh_now(dev);
	mutex_lock(&dev->base.lock);
	for (i = 1; i < dev->base.num_ports; i++) {
		close_share(&dev->sets, i, rdmastat_usage_of_owner(&dev->usages, former));
		reopen_share(&dev->sets, i);
	}
	mutex_unlock(&dev->base.lock);
	up_read(&dev->base.provider.rwsem);
}

static void saved_free(struct saved_device *saved)
{
	struct rdmastat_usage *usage, *next;
	u32 i;

	list_for_each_entry_safe(usage, next, &saved->usages, node)
		rdmastat_usage_free(usage);
	for (i = 0; i < saved->num_ports; i++) {
		kfree(saved->ports[i].shares);
		rdmastat_totals_destroy(&saved->ports[i].totals);
		rdmastat_layout_free(saved->ports[i].layout);
		rdmastat_layout_free(saved->ports[i].set_layout);
	}
	rdmastat_failures_free(saved->failures);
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

static void restore_host(struct rdmastat_usage *host, struct rdmastat_usage *old)
{
	u32 i;

	for (i = 0; i < host->num_ports; i++) {
		swap(host->ports[i].history, old->ports[i].history);
		swap(host->ports[i].failures, old->ports[i].failures);
		memcpy(host->ports[i].traffic, old->ports[i].traffic,
		       sizeof(old->ports[i].traffic));
		host->ports[i].metered = old->ports[i].metered;
		host->ports[i].missed_rules = old->ports[i].missed_rules;
	}
	host->started = old->started;
	host->dropped_failures = old->dropped_failures;
	swap(host->identity, old->identity);
	rdmastat_usage_free(old);
}

static void restore_usages(struct rdmastat_device *dev, struct list_head *usages)
{
	struct rdmastat_usage *usage, *next;

	list_for_each_entry_safe(usage, next, usages, node) {
		list_del(&usage->node);
		if (usage->whole_port && usage->owner.id == dev->usages.host->owner.id) {
			restore_host(dev->usages.host, usage);
			continue;
		}
		/* The last host's is last. */
		if (list_empty(usages))
			dev->former_host = usage->owner;
		rdmastat_usages_insert(&dev->usages, usage);
	}
}

static void save_port(struct rdmastat_port_sets *sets, struct saved_port *to)
{
	struct rdmastat_port *port = sets->port;
	unsigned int i;

	/* The sets end with the move, and ib_core keeps only the driver's counters of them. */
	for (i = port->layout->num_driver; i < port->layout->num_named; i++)
		port->totals.wrapped[i] = sets->shares[i].last - port->totals.stats->value[i];
	to->link = port->link.history;
	swap(to->shares, sets->shares);
	swap(to->layout, port->layout);
	swap(to->set_layout, sets->layout);
	to->set_layout_exact = sets->layout_exact;
	to->owner_bytes = sets->meters.wanted;
	swap(to->totals, port->totals);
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
	saved->resets = dev->base.resets;
	saved->reset_at = dev->base.reset_at;
	saved->num_ports = num_ports;
	INIT_LIST_HEAD(&saved->usages);
	if (is_exclusive(dev)) {
		rdmastat_usages_take(&dev->usages, &saved->usages);
		swap(saved->failures, dev->qps.watch.failures);
	}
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

	port->link.history = from->link;
	swap(sets->shares, from->shares);
	for (i = 0; i < port->layout->num_driver; i++) {
		port->layout->slots[i].width = from->layout->slots[i].width;
		port->layout->slots[i].sum = from->layout->slots[i].sum;
	}
	for (; i < from->layout->num_named; i++)
		rdmastat_layout_reserve(port->layout, from->layout->descs[i].name);
	swap(sets->layout, from->set_layout);
	sets->layout_exact = from->set_layout_exact;
	sets->meters.wanted = from->owner_bytes;
	swap(port->totals, from->totals);
	swap(port->totals.stats->descs, from->totals.stats->descs);
}

static bool fits(const struct saved_device *saved, const struct rdmastat_device *dev)
{
	u32 i;

	if (saved->index != dev->base.ibdev->index || saved->num_ports != dev->base.num_ports)
		return false;

	for (i = 0; i < saved->num_ports; i++)
		if (saved->ports[i].layout->num_driver != dev->ports[i].layout->num_driver)
			return false;
	return true;
}

void rdmastat_move_restore(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	struct saved_device *saved;

	mutex_lock(&saved_lock);
	list_for_each_entry(saved, &saved_devices, node) {
		if (!fits(saved, dev))
			continue;

		dev->base.scheduler.on_demand = saved->on_demand;
		dev->base.scheduler.min_interval_ms = saved->min_interval_ms;
		dev->base.resets = saved->resets;
		dev->base.reset_at = saved->reset_at;
		rdmastat_for_each_port(port, dev)
			restore_port(&dev->sets.ports[port->num], &saved->ports[port->num]);
		restore_usages(dev, &saved->usages);
		if (saved->failures)
			swap(saved->failures, dev->qps.watch.failures);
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
