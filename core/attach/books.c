// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core's own records of a port. It shows the sum of three things: what
 * get_hw_stats gives, every set that counter_update_stats reads, and its history
 * of released sets. While we have the port, the first holds all our sets and
 * history, and the second skips our sets. So the sum is right at every moment.
 */
#include <compat/counter.h>
#include <compat/ib_core.h>
#include <linux/uaccess.h>

#include "counter.h"
#include "restrack.h"
#include "table.h"

struct rdma_port_counter *rdmastat_books_port_counter(const struct rdmastat_port *port)
{
	return &port->dev->ibdev->port_data[port->num].port_counter;
}

bool rdmastat_books_allow_binding(struct rdmastat_device *dev)
{
	if (!rdmastat_table_installed()) {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_TABLE);
		return false;
	}
	if (rdmastat_restrack_usable(dev->ibdev))
		return true;

	pr_warn_once("rdmastat: ib_core's list of QPs is not laid out as expected, so binding stays with ib_core\n");
	rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_BINDING);
	return false;
}

bool rdmastat_books_have_sets(const struct rdmastat_device *dev)
{
	const struct ib_device_ops *ops = &dev->driver;

	return ops->counter_alloc_stats && ops->counter_dealloc && ops->counter_bind_qp &&
	       ops->counter_unbind_qp && ops->counter_update_stats &&
	       dev->num_ports > 1 && dev->ports[1].books.stats;
}

/* NULL if @slot cannot be read. */
static void *peek(const void *slot)
{
	void *value;

	return get_kernel_nofault(value, (void * const *)slot) ? NULL : value;
}

static struct rdma_hw_stats *find_stats(const struct rdmastat_port *port)
{
	struct ib_device *ibdev = port->dev->ibdev;
	struct compat_hw_stats_device_data *device_data = (void *)ibdev->hw_stats_data;
	struct compat_ib_port *ib_port = (void *)ibdev->port_data[port->num].sysfs;
	struct compat_hw_stats_port_data *port_data;

	if (!port->num)
		return device_data ? peek(&device_data->stats) : NULL;

	if (!ib_port || peek(&ib_port->ibdev) != ibdev)
		return NULL;
	port_data = peek(&ib_port->hw_stats_data);
	return port_data ? peek(&port_data->stats) : NULL;
}

/* On failure too, the caller calls rdmastat_books_forget(). */
int rdmastat_books_find(struct rdmastat_port *port)
{
	const struct ib_device_ops *ops = &port->dev->driver;
	struct rdmastat_books *books = &port->books;
	struct ib_device *ibdev = port->dev->ibdev;
	struct rdma_hw_stats *stats;

	if (port->num && ops->alloc_hw_port_stats)
		books->scratch = ops->alloc_hw_port_stats(ibdev, port->num);
	else if (!port->num && ops->alloc_hw_device_stats)
		books->scratch = ops->alloc_hw_device_stats(ibdev);
	else
		return 0;
	if (!books->scratch)
		return -ENOMEM;

	/* The way there leads through private structs: check where it ended. */
	stats = find_stats(port);
	if (!stats || peek(&stats->descs) != books->scratch->descs ||
	    stats->num_counters != books->scratch->num_counters || !ops->get_hw_stats)
		return -EPROTO;

	books->stats = stats;
	return 0;
}

void rdmastat_books_forget(struct rdmastat_port *port)
{
	rdma_free_hw_stats_struct(port->books.scratch);
}

/* Keeps out the readers of ib_core's files. */
void rdmastat_books_lock(struct rdmastat_port *port)
{
	if (port->books.stats)
		mutex_lock(&port->books.stats->lock);
}

void rdmastat_books_unlock(struct rdmastat_port *port)
{
	if (port->books.stats)
		mutex_unlock(&port->books.stats->lock);
}

static void set_taken(struct rdmastat_port *port, bool taken)
{
	WRITE_ONCE(port->books.taken, taken);
	/* What ib_core has cached means something else from now on. */
	if (port->books.stats)
		port->books.stats->timestamp = jiffies - MAX_JIFFY_OFFSET / 2;
}

/* ib_core's auto mode must be off, or it would put QPs into our sets. */
static void take_mode(struct rdmastat_port *port)
{
	struct rdma_port_counter *books = rdmastat_books_port_counter(port);

	mutex_lock(&books->lock);
	if (books->mode.mode == RDMA_COUNTER_MODE_AUTO) {
		port->auto_mode.mask = books->mode.mask;
		port->auto_mode.opcnt = compat_get_opcnt(&books->mode);
		books->mode.mode = books->num_counters ? RDMA_COUNTER_MODE_MANUAL :
							 RDMA_COUNTER_MODE_NONE;
		books->mode.mask = 0;
	}
	mutex_unlock(&books->lock);
}

/* Such a set has no process, and ib_core crashes when it matches by one. */
static bool has_kernel_set(struct rdmastat_port *port)
{
	const struct rdmastat_set *set;
	bool found = false;

	mutex_lock(&port->dev->lock);
	list_for_each_entry(set, &port->sets, port_node)
		found |= set->kernel;
	mutex_unlock(&port->dev->lock);
	return found;
}

static void give_back_mode(struct rdmastat_port *port)
{
	struct rdma_port_counter *books = rdmastat_books_port_counter(port);

	if (!port->auto_mode.mask || !books->hstats)
		return;
	if ((port->auto_mode.mask & RDMA_COUNTER_MASK_PID) && has_kernel_set(port)) {
		dev_warn(&port->dev->ibdev->dev, "rdmastat: port %u still has a kernel QP's set, so auto mode ends\n",
			 port->num);
		return;
	}

	mutex_lock(&books->lock);
	books->mode.mode = RDMA_COUNTER_MODE_AUTO;
	books->mode.mask = port->auto_mode.mask;
	compat_set_opcnt(&books->mode, port->auto_mode.opcnt);
	mutex_unlock(&books->lock);
}

void rdmastat_books_take(struct rdmastat_port *port)
{
	unsigned int i;

	rdmastat_books_lock(port);
	mutex_lock(&port->dev->lock);
	if (port->books.stats)
		rdmastat_tally_seed(&port->tally, port->books.stats);
	for (i = 0; i < port->layout->num; i++)
		if (rdmastat_layout_optional(port->layout, i) && rdmastat_port_enabled(port, i))
			port->steering = true;
	set_taken(port, true);
	mutex_unlock(&port->dev->lock);
	rdmastat_books_unlock(port);

	if (port->num && port->dev->owns_binding)
		take_mode(port);
}

/* All of a total that the hardware no longer shows. */
static u64 off_the_books(const struct rdmastat_port *port, unsigned int index)
{
	u64 sum = port->history[index] + port->tally.carry[index];
	const struct rdmastat_set *set;

	list_for_each_entry(set, &port->sets, port_node)
		if (index < port->set_layout->num)
			sum += set->lost ? rdmastat_tally_total(&set->tally, index) :
					   set->tally.carry[index];
	return sum;
}

static void copy_raw(struct rdma_hw_stats *stats, const struct rdmastat_tally *from)
{
	int i;

	for (i = 0; stats && i < min(stats->num_counters, from->stats->num_counters); i++)
		stats->value[i] = from->stats->value[i];
}

/* If the next query fails, ib_core and our next load make do with these. */
static void leave_last_values(const struct rdmastat_port *port)
{
	const struct rdmastat_set *set;

	copy_raw(port->books.stats, &port->tally);
	list_for_each_entry(set, &port->sets, port_node) {
		struct rdma_hw_stats *stats = set->counter->stats;

		if (set->lost)
			memset64(stats->value, 0, stats->num_counters);
		else
			copy_raw(stats, &set->tally);
	}
}

/* A set may have been born with the id of a lost one that ib_core still listed. */
static void list_sets(const struct rdmastat_port *port)
{
	const struct rdmastat_set *set;

	list_for_each_entry(set, &port->sets, port_node)
		if (set->born && !set->lost && !set->counter->res.valid)
			rdmastat_counter_publish(set->counter);
}

/* The queue must be paused, and the software sets gone. */
void rdmastat_books_give_back(struct rdmastat_port *port)
{
	struct rdma_hw_stats *history = rdmastat_books_port_counter(port)->hstats;
	unsigned int i;

	rdmastat_books_lock(port);
	mutex_lock(&port->dev->lock);
	for (i = 0; port->num && history && i < port->layout->num_driver; i++) {
		history->value[i] += off_the_books(port, i);
		port->tally.carry[i] = 0;
	}
	leave_last_values(port);
	list_sets(port);
	set_taken(port, false);
	mutex_unlock(&port->dev->lock);
	rdmastat_books_unlock(port);

	give_back_mode(port);
}

/* What the sets that ib_core released have counted. */
u64 rdmastat_books_history(const struct rdmastat_port *port, unsigned int index)
{
	const struct rdma_hw_stats *history = rdmastat_books_port_counter(port)->hstats;

	return history && index < port->layout->num_driver ?
	       READ_ONCE(history->value[index]) : 0;
}

/* Switch one of the driver's optional counters, in ib_core's bitmap too. */
int rdmastat_books_switch(struct rdmastat_port *port, unsigned int index, bool enable)
{
	struct rdmastat_device *dev = port->dev;
	int err;

	lockdep_assert_held(&port->driver_lock);

	if (!dev->driver.modify_hw_stat)
		return -EOPNOTSUPP;

	err = dev->driver.modify_hw_stat(dev->ibdev, port->num, index, enable);
	if (!err)
		assign_bit(index, port->books.stats->is_disabled, !enable);
	return err;
}
