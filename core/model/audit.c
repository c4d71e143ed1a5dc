// SPDX-License-Identifier: GPL-2.0
/*
 * The counters that both the provider and the driver can read, as either has them at this
 * moment: without wraps, sets or histories. The self-test compares the two.
 */
#include "audit.h"
#include "set.h"

static bool both_read(const struct rdmastat_port *port, unsigned int index)
{
	return port->layout->slots[index].family && rdmastat_port_enabled(port, index);
}

static void add_queries(const struct rdmastat_view *view, struct rdmastat_port *port,
			struct rdmastat_refresh *refresh)
{
	unsigned int num = port->layout->num_driver;

	/* The first query is the driver's. */
	if (rdmastat_port_queries_of(port, 0, num) <= BIT(0))
		return;
	if (view->ask_driver)
		rdmastat_refresh_add(refresh, &port->audit.query);
	else
		rdmastat_port_add_queries(port, 0, num, refresh);
}

void rdmastat_refresh_raw(const struct rdmastat_view *view)
{
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_port_sets *of_port;

	mutex_lock(&base->lock);
	rdmastat_for_each_port_sets(of_port, view->sets) {
		struct rdmastat_refresh refresh = {
			.asked_at = view->asked_at,
			.since = view->asked_at,
			.no_wait = view->no_wait,
		};

		do {
			add_queries(view, of_port->port, &refresh);
		} while (rdmastat_refresh_wait_unlocks(&refresh, &base->scheduler));
	}
	mutex_unlock(&base->lock);
}

/* Whether the counter @index has been read since the request began. */
static bool is_fresh(const struct rdmastat_view *view, const struct rdmastat_port *port,
		     unsigned int index)
{
	const struct rdmastat_port_query *query = &port->audit;

	if (!view->ask_driver)
		query = &port->queries[__ffs(rdmastat_port_queries_of(port, index, index + 1))];
	return query->query.succeeded_at >= view->asked_at &&
	       test_bit(index, port->totals.known);
}

int rdmastat_snapshot_raw(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			  struct rdmastat_record *record)
{
	const struct rdmastat_port *port;
	struct rdma_hw_stats *stats;
	const u64 *values;
	unsigned int i;

	if (!rdmastat_view_is_host(view) || cursor->id >= view->sets->base->num_ports)
		return -ENOENT;

	port = view->sets->ports[cursor->id].port;
	stats = rdmastat_stats_alloc(port->layout->descs, port->layout->num_driver);
	if (!stats)
		return -ENOMEM;

	values = view->ask_driver ? port->audited : port->totals.stats->value;
	mutex_lock(&port->base->lock);
	for (i = 0; i < stats->num_counters; i++) {
		stats->value[i] = values[i];
		if (!both_read(port, i) || !is_fresh(view, port, i))
			__set_bit(i, stats->is_disabled);
	}
	mutex_unlock(&port->base->lock);
	record->port = port->num;
	record->stats = stats;
	return 0;
}
