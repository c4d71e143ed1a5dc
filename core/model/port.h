/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_PORT_H
#define _RDMASTAT_MODEL_PORT_H

#include "../lib/walk.h"
#include "alarm.h"
#include "link.h"
#include "view.h"

/* The query of one of the provider's families, or of the driver if that is NULL. */
struct rdmastat_port_query {
	struct rdmastat_query query;
	struct rdmastat_query_stats stats;
	struct rdmastat_port *port;
	const struct rdmastat_family *family;
};

/**
 * struct rdmastat_port - the counters of a port, or of the device as port 0
 * @base: Its device.
 * @num: Its number.
 * @layout: Its counters.
 * @totals: Their values. With hardware sets, those of the default set.
 * @alarm: For the QPs of that.
 * @changed_at: When settings last changed. Older values are stale.
 * @seen_lifespan: The lifespan at the last read. ib_core does not say when it
 *	changes.
 * @queries: The driver's, then the provider's.
 * @num_queries: How many of @queries are in use.
 * @reset: Those that have not been answered since the device was reset.
 * @audit: Asks the driver for all its counters, so that the provider's can be checked.
 * @audited: What that has got.
 * @stock: ib_core's state for the port.
 * @driver_lock: Serialises the driver's get_hw_stats and modify_hw_stat.
 * @has_optional: One of the driver's optional counters has been on, so sets may
 *	have state in the driver that only the driver can read and remove.
 * @metered: Our own steering rules are in the way of those counters. Under @driver_lock.
 * @files: Our hw_counters, where ib_core has none.
 * @walks: The readers of either. Protected by the lock of rdmastat_port_stats().
 * @link: Its cable. The device has none.
 */
struct rdmastat_port {
	struct rdmastat_base *base;
	u32 num;

	struct rdmastat_layout *layout;
	struct rdmastat_totals totals;
	struct rdmastat_alarm alarm;
	ktime_t changed_at;
	unsigned long seen_lifespan;
	struct rdmastat_port_query queries[1 + RDMASTAT_MAX_FAMILIES];
	unsigned int num_queries;
	unsigned long reset;
	struct rdmastat_port_query audit;
	u64 *audited;

	struct rdmastat_stock_port stock;
	struct mutex driver_lock; /* protects stock.scratch too */
	bool has_optional;
	bool metered;
	struct rdmastat_files *files;
	struct rdmastat_walks walks;

	struct rdmastat_link link;
};

int rdmastat_port_init(struct rdmastat_port *port, struct rdmastat_base *base, u32 num);
void rdmastat_port_destroy(struct rdmastat_port *port);

/* These are called with base->lock held. */
void rdmastat_port_add_provider(struct rdmastat_port *port);
void rdmastat_port_remove_provider(struct rdmastat_port *port);
unsigned long rdmastat_port_queries_of(const struct rdmastat_port *port, unsigned int first,
				       unsigned int end);
void rdmastat_port_add_queries(struct rdmastat_port *port, unsigned int first, unsigned int end,
			       struct rdmastat_refresh *refresh);
struct rdmastat_refresh rdmastat_port_refresh(struct rdmastat_port *port,
					      const struct rdmastat_view *view);

/* The object behind the port's files, which has the lifespan. */
static inline struct rdma_hw_stats *rdmastat_port_stats(const struct rdmastat_port *port)
{
	return port->stock.stats ?: port->totals.stats;
}

static inline const char *rdmastat_port_query_name(const struct rdmastat_port_query *query)
{
	return query->family ? query->family->name : "driver";
}

static inline bool rdmastat_port_enabled(const struct rdmastat_port *port, unsigned int index)
{
	return !port->layout->slots[index].absent &&
	       !test_bit(index, port->totals.stats->is_disabled);
}

#endif
