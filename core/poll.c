// SPDX-License-Identifier: GPL-2.0
/* Queries that no reader asked for, so that no wrap goes unseen, and other retries. */
#include "model/metering.h"
#include "model/set_default.h"
#include "model/set_hw.h"
#include "model/sets.h"
#include "poll.h"
#include "providers.h"

/* Together these keep the runs of a query less than 10 s apart. */
#define POLL_PERIOD	(2 * HZ)
#define POLL_AGE_MS	7500

/*
 * A command that has timed out may keep its slot. A provider can see to that. What
 * is read through the driver is left to readers after this many.
 */
#define MAX_TIMEOUTS	4

/* Sums are other functions', of which there may be hundreds that come and go. */
static bool can_wrap(const struct rdmastat_layout *layout, const struct rdmastat_family *family)
{
	unsigned int i;

	for (i = 0; layout && i < layout->num; i++)
		if (layout->slots[i].family == family && rdmastat_slot_wraps(&layout->slots[i]) &&
		    !layout->slots[i].sum)
			return true;
	return false;
}

static void add_wrapping(struct rdmastat_device *dev, struct rdmastat_refresh *refresh)
{
	const struct rdmastat_family *of_sets = dev->sets.ops ? dev->sets.ops->family : NULL;
	bool ask_driver = dev->base.scheduler.timeouts < MAX_TIMEOUTS;
	struct rdmastat_port *port;
	struct rdmastat_set *set;
	unsigned int i;

	if (dev->base.scheduler.on_demand)
		return;

	rdmastat_for_each_port(port, dev) {
		for (i = ask_driver ? 0 : 1; i < port->num_queries; i++)
			if (can_wrap(port->layout, port->queries[i].family))
				rdmastat_refresh_add(refresh, &port->queries[i].query);

		if (can_wrap(dev->sets.ports[port->num].layout, of_sets))
			list_for_each_entry(set, &dev->sets.ports[port->num].list, port_node)
				if (ask_driver || !rdmastat_hw_set_needs_driver(set))
					rdmastat_set_refresh(set, refresh);
	}
}

static void poll_work(struct work_struct *work)
{
	struct rdmastat_device *dev =
		container_of(to_delayed_work(work), struct rdmastat_device, poll);
	struct rdmastat_refresh refresh = { .since = ktime_sub_ms(ktime_get(), POLL_AGE_MS) };

	mutex_lock(&dev->base.lock);
	add_wrapping(dev, &refresh);
	rdmastat_sets_retry(&dev->sets);
	rdmastat_usages_reap(&dev->usages);
	rdmastat_metering_poll(&dev->qps);
	mutex_unlock(&dev->base.lock);
	rdmastat_default_sets_read(&dev->sets);
	rdmastat_providers_retry(dev);

	queue_delayed_work(rdmastat_wq, &dev->poll, POLL_PERIOD);
}

void rdmastat_poll_init(struct rdmastat_device *dev)
{
	INIT_DELAYED_WORK(&dev->poll, poll_work);
}

void rdmastat_poll_start(struct rdmastat_device *dev)
{
	queue_delayed_work(rdmastat_wq, &dev->poll, 0);
}

/* The last poll accounts for the latest wraps, which ib_core will not. */
void rdmastat_poll_stop(struct rdmastat_device *dev)
{
	struct rdmastat_refresh refresh = {};

	cancel_delayed_work_sync(&dev->poll);

	refresh.asked_at = ktime_get();
	refresh.since = refresh.asked_at;
	mutex_lock(&dev->base.lock);
	do {
		add_wrapping(dev, &refresh);
	} while (rdmastat_refresh_wait_unlocks(&refresh, &dev->base.scheduler));
	mutex_unlock(&dev->base.lock);
}
