// SPDX-License-Identifier: GPL-2.0
/* Reading counters through the driver's own ops. */
#include <linux/slab.h>

#include "../../core/set.h"
#include "generic.h"

static bool wanted(const struct rdmastat_port *port, unsigned int index)
{
	return !port->layout->slots[index].family && rdmastat_port_enabled(port, index);
}

static int driver_read(struct rdmastat_port *port, unsigned int index)
{
	struct rdmastat_device *dev = port->dev;

	return dev->driver.get_hw_stats(dev->ibdev, port->books.scratch, port->num, index);
}

/* Index 0 asks for everything, and the driver says how many values that is. */
static int read_all(struct rdmastat_port *port)
{
	int filled = driver_read(port, 0);
	unsigned int i;

	if (filled < 0)
		return filled;

	mutex_lock(&port->dev->lock);
	for (i = 0; i < port->layout->num_driver; i++)
		if (i < filled && wanted(port, i))
			rdmastat_tally_store(&port->tally, port->layout, i,
					     port->books.scratch->value[i]);
	mutex_unlock(&port->dev->lock);
	return 0;
}

/* One at a time, so that the driver does not repeat the provider's commands. */
static int read_optional(struct rdmastat_port *port)
{
	unsigned int i;
	int ret;

	for (i = 0; i < port->layout->num_driver; i++) {
		if (!wanted(port, i))
			continue;

		ret = driver_read(port, i);
		if (ret < 0)
			return ret;

		mutex_lock(&port->dev->lock);
		rdmastat_tally_store(&port->tally, port->layout, i,
				     port->books.scratch->value[i]);
		mutex_unlock(&port->dev->lock);
	}
	return 0;
}

int rdmastat_generic_query_port(struct rdmastat_port *port)
{
	bool only_optional = true;
	unsigned int i;
	int err;

	mutex_lock(&port->driver_lock);
	for (i = 0; i < port->layout->num_driver; i++)
		if (wanted(port, i) && !rdmastat_layout_optional(port->layout, i))
			only_optional = false;
	err = only_optional ? read_optional(port) : read_all(port);
	mutex_unlock(&port->driver_lock);
	return err;
}

/*
 * A driver may list port-wide counters for its sets, and never fill them in.
 * Find out which, so that a namespace is not shown them as zeros of its own.
 */
static int probe_set_layout(struct rdmastat_set *set, unsigned int num)
{
	struct rdma_hw_stats *stats = set->counter->stats;
	struct rdmastat_port *port = set->key.port;
	unsigned int i;
	int err;

	memset64(stats->value, U64_MAX, num);
	err = port->dev->driver.counter_update_stats(set->counter);

	mutex_lock(&port->dev->lock);
	for (i = 0; i < num; i++) {
		if (stats->value[i] != U64_MAX)
			continue;
		stats->value[i] = set->tally.stats->value[i];
		if (!err && !rdmastat_layout_optional(port->set_layout, i))
			port->set_layout->slots[i].absent = true;
	}
	if (!err)
		WRITE_ONCE(port->set_layout_exact, true);
	mutex_unlock(&port->dev->lock);
	return err;
}

int rdmastat_generic_query_set(struct rdmastat_set *set)
{
	struct rdma_hw_stats *stats = set->counter->stats;
	struct rdmastat_port *port = set->key.port;
	unsigned int i, num = min_t(unsigned int, port->set_layout->num, stats->num_counters);
	int err;

	mutex_lock(&set->driver_lock);
	if (set->lost) {
		mutex_unlock(&set->driver_lock);
		return 0;
	}

	if (READ_ONCE(port->set_layout_exact))
		err = port->dev->driver.counter_update_stats(set->counter);
	else
		err = probe_set_layout(set, num);

	mutex_lock(&port->dev->lock);
	for (i = 0; !err && i < num; i++) {
		rdmastat_tally_store(&set->tally, port->set_layout, i, stats->value[i]);
		__assign_bit(i, set->tally.stats->is_disabled, test_bit(i, stats->is_disabled));
	}
	mutex_unlock(&port->dev->lock);
	mutex_unlock(&set->driver_lock);
	return err;
}

/* The driver has no other way to tell than by writing its nldev table, if any. */
int rdmastat_generic_query_mr(struct rdmastat_device *dev, struct ib_mr *mr,
			      struct sk_buff *table)
{
	/* Not dev->driver: mlx5 sets this op only after it has registered. */
	const struct ib_device_ops *ops = &dev->ibdev->ops;

	return ops->fill_stat_mr_entry ? ops->fill_stat_mr_entry(table, mr) : 0;
}
