// SPDX-License-Identifier: GPL-2.0
/* Sets that the driver keeps in hardware. They outlive providers. */
#include <compat/counter.h>

#include "set_hw.h"

/*
 * Returns 1 if the driver's sets have the port's counters. If they have others, as
 * ionic's do, they are sums over the QPs of the moment and not running totals.
 */
int rdmastat_hw_sets_probe(struct rdmastat_stock_port *stock)
{
	struct rdmastat_grouping grouping = {};
	struct rdma_counter *counter;
	bool same;

	counter = rdmastat_ibcounter_alloc(stock, &grouping, NULL);
	if (!counter)
		return -ENOMEM;

	same = counter->stats->descs == stock->stats->descs;
	rdmastat_ibcounter_destroy(counter);
	rdmastat_ibcounter_free(counter);
	return same;
}

static int hw_sets_describe(struct rdmastat_layout **layout, const struct rdmastat_port *port,
			    const struct rdmastat_family *family)
{
	unsigned int i;

	if (!*layout)
		*layout = rdmastat_layout_alloc(port->stock.scratch, RDMASTAT_SET_SPARE);
	if (!*layout)
		return -ENOMEM;

	rdmastat_layout_add_family(*layout, family, port->base->provider.attachment.features);
	rdmastat_layout_add_rare(*layout, family, port->base->provider.attachment.features);
	for (i = 0; i < (*layout)->num; i++)
		if (!(*layout)->slots[i].family && !rdmastat_layout_optional(*layout, i))
			(*layout)->slots[i].absent = true;
	return 0;
}

static int hw_set_create(struct rdmastat_set *set, const struct rdma_restrack_entry *parent)
{
	set->counter = rdmastat_ibcounter_alloc(&rdmastat_set_port(set)->port->stock,
						&set->key.grouping, parent);
	return set->counter ? 0 : -ENOMEM;
}

static void hw_set_destroy(struct rdmastat_set *set)
{
	rdmastat_ibcounter_destroy(set->counter);
}

/* Whether the driver must read @set, and hear of each QP that leaves it. */
bool rdmastat_hw_set_needs_driver(const struct rdmastat_set *set)
{
	return !READ_ONCE(set->sets->ops) || READ_ONCE(set->has_optional);
}

/*
 * A driver may list port-wide counters for its sets, and never fill them in.
 * Find out which, so that an owner is not shown them as zeros of its own.
 */
static int probe_layout(struct rdmastat_set *set, unsigned int num)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	struct rdma_hw_stats *stats = set->counter->stats;
	struct rdmastat_base *base = set->sets->base;
	unsigned int i;
	int err;

	memset64(stats->value, U64_MAX, num);
	err = base->driver.counter_update_stats(set->counter);

	mutex_lock(&base->lock);
	for (i = 0; i < num; i++) {
		if (stats->value[i] != U64_MAX)
			continue;
		stats->value[i] = set->totals.stats->value[i];
		if (!err && !rdmastat_layout_optional(of_port->layout, i))
			of_port->layout->slots[i].absent = true;
	}
	if (!err)
		WRITE_ONCE(of_port->layout_exact, true);
	mutex_unlock(&base->lock);
	return err;
}

static int read_driver(struct rdmastat_set *set)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	struct rdma_hw_stats *stats = set->counter->stats;
	unsigned int i, num = min_t(unsigned int, of_port->layout->num, stats->num_counters);
	struct rdmastat_reading reading = { .last_at = set->query.succeeded_at };
	struct rdmastat_base *base = set->sets->base;
	int err;

	lockdep_assert_held(&set->driver_lock);

	if (READ_ONCE(of_port->layout_exact))
		err = base->driver.counter_update_stats(set->counter);
	else
		err = probe_layout(set, num);
	if (err)
		return err;

	set->shows_no_optional = true;
	for (i = 0; i < num; i++)
		if (rdmastat_layout_optional(of_port->layout, i) &&
		    !test_bit(i, stats->is_disabled))
			set->shows_no_optional = false;

	mutex_lock(&base->lock);
	for (i = 0; i < num; i++)
		rdmastat_totals_weigh(&set->totals, of_port->layout, i, stats->value[i], &reading);
	for (i = 0; i < num; i++) {
		rdmastat_totals_store(&set->totals, of_port->layout, i, stats->value[i], &reading);
		__assign_bit(i, set->totals.stats->is_disabled, test_bit(i, stats->is_disabled));
	}
	mutex_unlock(&base->lock);
	return 0;
}

/* A set from stock is taken to have optional counters, until the driver shows none. */
static bool provider_reads_all(const struct rdmastat_set *set)
{
	return READ_ONCE(set->sets->ops) && set->shows_no_optional &&
	       !READ_ONCE(rdmastat_set_port(set)->port->has_optional);
}

static int hw_set_read(struct rdmastat_set *set)
{
	const struct rdmastat_layout *layout = rdmastat_set_port(set)->layout;
	int err;

	if (!rdmastat_hw_set_needs_driver(set) || provider_reads_all(set))
		return rdmastat_set_read_provider(set);

	mutex_lock(&set->driver_lock);
	err = set->lost ? 0 : read_driver(set);
	mutex_unlock(&set->driver_lock);
	if (err || layout->num == layout->num_driver)
		return err;

	/* The driver lacks some of the provider's counters. */
	return rdmastat_set_read_provider(set);
}

const struct rdmastat_set_backend rdmastat_hw_sets = {
	.hardware = true,
	.describe = hw_sets_describe,
	.create = hw_set_create,
	.destroy = hw_set_destroy,
	.read = hw_set_read,
};

/* Firmware has given @set its id. */
void rdmastat_hw_set_publish(struct rdmastat_set *set)
{
	lockdep_assert_held(&set->driver_lock);

	mutex_lock(&set->sets->base->lock);
	rdmastat_set_publish(set);
	mutex_unlock(&set->sets->base->lock);
	rdmastat_ibcounter_publish(set->counter);
}

int rdmastat_hw_set_bind(struct rdmastat_set *set, struct ib_qp *qp)
{
	struct rdmastat_port *port = rdmastat_set_port(set)->port;
	int err;

	lockdep_assert_held(&set->driver_lock);

	err = compat_bind_qp(&port->base->driver, set->counter, qp);
	if (compat_get_opcnt(&set->counter->mode) && READ_ONCE(port->has_optional))
		WRITE_ONCE(set->has_optional, true);
	return err;
}

int rdmastat_hw_set_unbind(struct rdmastat_set *set, struct ib_qp *qp, bool in_reset)
{
	int err;

	/* Older drivers look up the default set of port 0, out of bounds, if it has left RESET. */
	if (!qp->port && !in_reset && !READ_ONCE(set->has_optional)) {
		rdmastat_ibcounter_clear_qp(qp);
		return 0;
	}

	mutex_lock(&set->driver_lock);
	err = compat_unbind_qp(&set->sets->base->driver, qp, set->key.port);
	mutex_unlock(&set->driver_lock);
	return err;
}
