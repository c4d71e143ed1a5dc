// SPDX-License-Identifier: GPL-2.0
/* A port's own counters, and the queries that fill them. */
#include <linux/slab.h>

#include "port.h"

static int read_family(struct rdmastat_port *port, const struct rdmastat_family *family,
		       struct rdmastat_reading *reading)
{
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	int filled;

	filled = family->query(port->base->provider.attachment.priv, port->num, values);
	if (filled < 0)
		return filled;

	mutex_lock(&port->base->lock);
	rdmastat_totals_store_family(&port->totals, port->layout, family, values, filled, reading);
	mutex_unlock(&port->base->lock);
	return 0;
}

static bool from_driver(const struct rdmastat_port *port, unsigned int index)
{
	return !port->layout->slots[index].family && rdmastat_port_enabled(port, index);
}

/* Index 0 can ask for everything, and the driver then says how many values that is. */
static int get_hw_stats(struct rdmastat_port *port, unsigned int index, bool everything,
			struct rdmastat_reading *reading)
{
	struct rdma_hw_stats *scratch = port->stock.scratch;
	struct rdmastat_base *base = port->base;
	unsigned int i, end;
	int filled;

	filled = base->driver.get_hw_stats(base->ibdev, scratch, port->num, index);
	if (filled < 0)
		return filled;

	end = everything ? min_t(unsigned int, filled, port->layout->num_driver) : index + 1;
	mutex_lock(&base->lock);
	for (i = index; i < end; i++)
		if (from_driver(port, i))
			rdmastat_totals_weigh(&port->totals, port->layout, i, scratch->value[i],
					      reading);
	for (i = index; i < end; i++)
		if (from_driver(port, i))
			rdmastat_totals_store(&port->totals, port->layout, i, scratch->value[i],
					      reading);
	mutex_unlock(&base->lock);
	return 0;
}

static int read_driver(struct rdmastat_port *port, struct rdmastat_reading *reading)
{
	unsigned int i, num = port->layout->num_driver;
	int err = 0;

	lockdep_assert_held(&port->driver_lock);

	for (i = 0; i < num; i++)
		if (from_driver(port, i) && !rdmastat_layout_optional(port->layout, i))
			return get_hw_stats(port, 0, true, reading);

	/* One at a time, so that the driver does not repeat the provider's commands. */
	for (i = 0; !err && i < num; i++)
		if (from_driver(port, i))
			err = get_hw_stats(port, i, false, reading);
	return err;
}

static void run_query(struct rdmastat_query *query)
{
	struct rdmastat_port_query *of_port = container_of(query, typeof(*of_port), query);
	struct rdmastat_port *port = of_port->port;
	ktime_t began = rdmastat_query_begin(query);
	struct rdmastat_reading reading = {
		.last_at = query->succeeded_at,
		.restarted = test_bit(of_port - port->queries, &port->reset),
	};
	int err;

	if (of_port->family) {
		err = read_family(port, of_port->family, &reading);
	} else {
		mutex_lock(&port->driver_lock);
		err = rdmastat_admit(port->base) ?: read_driver(port, &reading);
		mutex_unlock(&port->driver_lock);
	}

	mutex_lock(&port->base->lock);
	if (!err)
		clear_bit(of_port - port->queries, &port->reset);
	if (!err && of_port->family)
		rdmastat_alarm_update(&port->alarm, &port->base->bell, port->layout, &port->totals);
	rdmastat_query_end(query, rdmastat_port_query_name(of_port), began, err);
	mutex_unlock(&port->base->lock);
}

static void run_audit(struct rdmastat_query *query)
{
	struct rdmastat_port *port = container_of(query, struct rdmastat_port, audit.query);
	struct rdma_hw_stats *scratch = port->stock.scratch;
	ktime_t began = rdmastat_query_begin(query);
	struct rdmastat_base *base = port->base;
	int filled;

	mutex_lock(&port->driver_lock);
	filled = base->driver.get_hw_stats(base->ibdev, scratch, port->num, 0);
	mutex_lock(&base->lock);
	memcpy(port->audited, scratch->value, port->layout->num_driver * sizeof(u64));
	rdmastat_query_end(query, "driver", began, min(filled, 0));
	mutex_unlock(&base->lock);
	mutex_unlock(&port->driver_lock);
}

/* On failure too, the caller calls rdmastat_port_destroy(). */
int rdmastat_port_init(struct rdmastat_port *port, struct rdmastat_base *base, u32 num)
{
	unsigned int i;
	int err;

	port->base = base;
	port->num = num;
	mutex_init(&port->driver_lock);
	for (i = 0; i < ARRAY_SIZE(port->queries); i++) {
		port->queries[i].port = port;
		rdmastat_query_init(&port->queries[i].query, &base->scheduler, run_query,
				    &port->queries[i].stats);
	}
	rdmastat_query_init(&port->audit.query, &base->scheduler, run_audit, &port->audit.stats);
	port->num_queries = 1;
	port->changed_at = KTIME_MIN;
	rdmastat_link_init(&port->link, base, num);

	err = rdmastat_stock_port_init(&port->stock, base->ibdev, &base->driver, num);
	if (err)
		return err;

	port->layout = rdmastat_layout_alloc(port->stock.scratch, RDMASTAT_MAX_COUNTERS);
	if (!port->layout)
		return -ENOMEM;

	port->audited = kcalloc(port->layout->num_driver, sizeof(u64), GFP_KERNEL);
	if (!port->audited)
		return -ENOMEM;
	return rdmastat_totals_init(&port->totals, port->layout);
}

void rdmastat_port_destroy(struct rdmastat_port *port)
{
	rdmastat_totals_destroy(&port->totals);
	kfree(port->audited);
	rdmastat_layout_free(port->layout);
	rdmastat_stock_port_destroy(&port->stock);
}

static void reset_queries(struct rdmastat_port *port)
{
	unsigned int i;

	for (i = 0; i < port->num_queries; i++) {
		rdmastat_query_reset(&port->queries[i].query);
		port->queries[i].stats = (struct rdmastat_query_stats){};
	}
}

void rdmastat_port_add_provider(struct rdmastat_port *port)
{
	enum rdmastat_scope scope = port->num ? RDMASTAT_SCOPE_PORT : RDMASTAT_SCOPE_DEVICE;
	const struct rdmastat_provider_slot *provider = &port->base->provider;
	unsigned int i, first_new = port->layout->num_named;

	lockdep_assert_held(&port->base->lock);

	for (i = 0; i < provider->ops->num_families; i++) {
		const struct rdmastat_family *family = provider->ops->families[i];

		if (family->scope != scope)
			continue;
		rdmastat_layout_add_family(port->layout, family, provider->attachment.features);
		if (!family->by_driver)
			port->queries[port->num_queries++].family = family;
	}
	for (i = 1; i < port->num_queries; i++)
		rdmastat_layout_add_rare(port->layout, port->queries[i].family,
					 provider->attachment.features);
	for (i = first_new; i < port->layout->num; i++)
		__assign_bit(i, port->totals.stats->is_disabled,
			     rdmastat_layout_optional(port->layout, i));
	reset_queries(port);
}

void rdmastat_port_remove_provider(struct rdmastat_port *port)
{
	lockdep_assert_held(&port->base->lock);

	rdmastat_layout_remove_families(port->layout);
	reset_queries(port);
	port->num_queries = 1;
}

/* A mask of the queries that fill the enabled counters from @first up to @end. */
unsigned long rdmastat_port_queries_of(const struct rdmastat_port *port, unsigned int first,
				       unsigned int end)
{
	unsigned long mask = 0;
	unsigned int i, q;

	for (i = first; i < end; i++)
		for (q = 0; rdmastat_port_enabled(port, i) && q < port->num_queries; q++)
			if (port->queries[q].family == port->layout->slots[i].family)
				mask |= BIT(q);
	return mask;
}

/* Have @refresh wait for those. */
void rdmastat_port_add_queries(struct rdmastat_port *port, unsigned int first, unsigned int end,
			       struct rdmastat_refresh *refresh)
{
	unsigned long queries = rdmastat_port_queries_of(port, first, end);
	unsigned int i;

	for_each_set_bit(i, &queries, port->num_queries)
		rdmastat_refresh_add(refresh, &port->queries[i].query);
}

/* How fresh @view needs whatever follows the lifespan of @port. */
struct rdmastat_refresh rdmastat_port_refresh(struct rdmastat_port *port,
					      const struct rdmastat_view *view)
{
	unsigned long lifespan = READ_ONCE(rdmastat_port_stats(port)->lifespan);
	ktime_t since = view->as_of - jiffies_to_nsecs(lifespan);

	lockdep_assert_held(&port->base->provider.rwsem);
	lockdep_assert_held(&port->base->lock);

	if (lifespan != port->seen_lifespan) {
		port->seen_lifespan = lifespan;
		port->changed_at = max(port->changed_at, view->asked_at);
	}
	return (struct rdmastat_refresh){
		.asked_at = view->asked_at,
		.since = max(since, port->changed_at),
		.no_wait = view->no_wait,
	};
}
