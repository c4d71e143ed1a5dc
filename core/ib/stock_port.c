// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core's own records of a port. It shows the sum of three things: what
 * get_hw_stats gives, every set that counter_update_stats reads, and its history
 * of released sets. While we have the port, the first holds all our sets and
 * history, and the second skips our sets. So the sum is right at every moment.
 */
#include <compat/counter.h>
#include <compat/ib_core.h>

#include "peek.h"
#include "port_file.h"
#include "stock_port.h"

static struct rdma_port_counter *port_counter(const struct rdmastat_stock_port *stock)
{
	return &stock->ibdev->port_data[stock->num].port_counter;
}

static struct rdma_hw_stats *find_stats(struct ib_device *ibdev, u32 num)
{
	struct compat_hw_stats_device_data *device_data = (void *)ibdev->hw_stats_data;
	struct compat_ib_port *ib_port = (void *)ibdev->port_data[num].sysfs;
	struct compat_hw_stats_port_data *port_data;

	if (!num)
		return device_data ? rdmastat_peek(&device_data->stats) : NULL;

	if (!rdmastat_port_kobject(ibdev, num))
		return NULL;
	port_data = rdmastat_peek(&ib_port->hw_stats_data);
	return port_data ? rdmastat_peek(&port_data->stats) : NULL;
}

/* On failure too, the caller calls rdmastat_stock_port_destroy(). */
int rdmastat_stock_port_init(struct rdmastat_stock_port *stock, struct ib_device *ibdev,
			     const struct ib_device_ops *driver, u32 num)
{
	struct rdma_hw_stats *stats;

	*stock = (struct rdmastat_stock_port){ .ibdev = ibdev, .driver = driver, .num = num };
	if (num && driver->alloc_hw_port_stats)
		stock->scratch = driver->alloc_hw_port_stats(ibdev, num);
	else if (!num && driver->alloc_hw_device_stats)
		stock->scratch = driver->alloc_hw_device_stats(ibdev);
	else
		return 0;
	if (!stock->scratch)
		return -ENOMEM;

	/* The way there leads through private structs: check where it ended. */
	stats = find_stats(ibdev, num);
	if (!stats || rdmastat_peek(&stats->descs) != stock->scratch->descs ||
	    stats->num_counters != stock->scratch->num_counters || !driver->get_hw_stats)
		return -EPROTO;

	stock->stats = stats;
	return 0;
}

void rdmastat_stock_port_destroy(struct rdmastat_stock_port *stock)
{
	rdma_free_hw_stats_struct(stock->scratch);
}

bool rdmastat_stock_port_has_sets(const struct rdmastat_stock_port *stock)
{
	const struct ib_device_ops *ops = stock->driver;

	return stock->num && stock->stats && ops->counter_alloc_stats && ops->counter_dealloc &&
	       ops->counter_bind_qp && ops->counter_unbind_qp && ops->counter_update_stats;
}

/* Keeps out the readers of ib_core's files. */
void rdmastat_stock_port_lock(struct rdmastat_stock_port *stock)
{
	if (stock->stats)
		mutex_lock(&stock->stats->lock);
}

void rdmastat_stock_port_unlock(struct rdmastat_stock_port *stock)
{
	if (stock->stats)
		mutex_unlock(&stock->stats->lock);
}

static void set_claimed(struct rdmastat_stock_port *stock, bool claimed)
{
	WRITE_ONCE(stock->claimed, claimed);
	if (!stock->stats)
		return;

	lockdep_assert_held(&stock->stats->lock);
	/* What ib_core has cached means something else from now on. */
	stock->stats->timestamp = jiffies - MAX_JIFFY_OFFSET / 2;
}

void rdmastat_stock_port_claim(struct rdmastat_stock_port *stock)
{
	set_claimed(stock, true);
}

/* If the next query fails, ib_core and our next load make do with @last_values. */
void rdmastat_stock_port_release(struct rdmastat_stock_port *stock, const u64 *last_values)
{
	if (stock->stats)
		memcpy(stock->stats->value, last_values, stock->stats->num_counters * sizeof(u64));
	set_claimed(stock, false);
}

/* ib_core's auto mode must be off, or it would put QPs into our sets. Returns what it was. */
struct rdmastat_auto_mode rdmastat_stock_port_claim_mode(struct rdmastat_stock_port *stock)
{
	struct rdma_port_counter *port = port_counter(stock);
	struct rdmastat_auto_mode mode = {};

	mutex_lock(&port->lock);
	if (port->mode.mode == RDMA_COUNTER_MODE_AUTO) {
		mode.mask = port->mode.mask;
		mode.opcnt = compat_get_opcnt(&port->mode);
		port->mode.mode = port->num_counters ? RDMA_COUNTER_MODE_MANUAL :
						       RDMA_COUNTER_MODE_NONE;
		port->mode.mask = 0;
	}
	mutex_unlock(&port->lock);
	return mode;
}

void rdmastat_stock_port_release_mode(struct rdmastat_stock_port *stock,
				      struct rdmastat_auto_mode mode)
{
	struct rdma_port_counter *port = port_counter(stock);

	if (!mode.mask || !port->hstats)
		return;

	mutex_lock(&port->lock);
	port->mode.mode = RDMA_COUNTER_MODE_AUTO;
	port->mode.mask = mode.mask;
	compat_set_opcnt(&port->mode, mode.opcnt);
	mutex_unlock(&port->lock);
}

static u64 *history(const struct rdmastat_stock_port *stock, unsigned int index)
{
	struct rdma_hw_stats *stats = stock->num ? port_counter(stock)->hstats : NULL;

	return stats && index < stats->num_counters ? &stats->value[index] : NULL;
}

/* What the sets that ib_core released have counted. */
u64 rdmastat_stock_port_history(const struct rdmastat_stock_port *stock, unsigned int index)
{
	const u64 *value = history(stock, index);

	return value ? READ_ONCE(*value) : 0;
}

/* Called with the port locked. Returns false if ib_core keeps no history of that. */
bool rdmastat_stock_port_add_history(struct rdmastat_stock_port *stock, unsigned int index,
				     u64 count)
{
	u64 *value = history(stock, index);

	if (value)
		*value += count;
	return value;
}

/* Switch one of the driver's optional counters, in ib_core's bitmap too. */
int rdmastat_stock_port_switch(struct rdmastat_stock_port *stock, unsigned int index,
			       bool enable)
{
	int err;

	if (!stock->driver->modify_hw_stat)
		return -EOPNOTSUPP;

	err = stock->driver->modify_hw_stat(stock->ibdev, stock->num, index, enable);
	if (!err)
		assign_bit(index, stock->stats->is_disabled, !enable);
	return err;
}
