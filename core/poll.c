// SPDX-License-Identifier: GPL-2.0
/* Queries that no reader asked for, so that no wrap goes unseen. */
#include "poll.h"
#include "set.h"

/* Together these keep the queries of a source less than 10 s apart. */
#define POLL_PERIOD	(2 * HZ)
#define POLL_AGE_MS	7500

/*
 * A command that has timed out may keep its slot. A provider can see to that. What
 * is read through the driver is left to readers after this many.
 */
#define MAX_TIMEOUTS	4

static bool can_wrap(const struct rdmastat_layout *layout,
		     const struct rdmastat_family *family)
{
	unsigned int i;

	for (i = 0; layout && i < layout->num; i++)
		if (layout->slots[i].family == family && rdmastat_slot_wraps(&layout->slots[i]))
			return true;
	return false;
}

static void demand_wrapping(struct rdmastat_device *dev,
			    struct rdmastat_demand *demand)
{
	const struct rdmastat_family *of_sets =
		dev->sets_by_provider ? dev->provider->sets->family : NULL;
	bool ask_driver = dev->queue.timeouts < MAX_TIMEOUTS;
	struct rdmastat_port *port;
	struct rdmastat_set *set;
	unsigned int i;

	if (dev->on_demand)
		return;

	rdmastat_for_each_port(port, dev) {
		for (i = ask_driver ? 0 : 1; i < port->num_sources; i++)
			if (can_wrap(port->layout, port->sources[i].family))
				rdmastat_source_demand(dev, &port->sources[i].source,
						       demand);

		if (can_wrap(port->set_layout, of_sets))
			list_for_each_entry(set, &port->sets, port_node)
				if (ask_driver || !rdmastat_set_read_by_driver(set))
					rdmastat_set_demand(set, demand);
	}
}

static void poll_work(struct work_struct *work)
{
	struct rdmastat_device *dev =
		container_of(to_delayed_work(work), struct rdmastat_device, poll);
	struct rdmastat_demand demand = {
		.since = ktime_sub_ms(ktime_get(), POLL_AGE_MS),
	};

	mutex_lock(&dev->lock);
	demand_wrapping(dev, &demand);
	rdmastat_sets_retry_release(dev);
	mutex_unlock(&dev->lock);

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

void rdmastat_poll_stop(struct rdmastat_device *dev)
{
	cancel_delayed_work_sync(&dev->poll);
}

/* Account for the latest wraps, which ib_core will not. */
void rdmastat_poll_catch_up(struct rdmastat_device *dev)
{
	ktime_t now = ktime_get();
	struct rdmastat_demand demand = { .asked = now, .since = now };

	mutex_lock(&dev->lock);
	do {
		demand_wrapping(dev, &demand);
	} while (rdmastat_queue_wait(dev, &demand));
	mutex_unlock(&dev->lock);
}
