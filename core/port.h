/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_PORT_H
#define _RDMASTAT_PORT_H

#include "attach/books.h"
#include "source.h"
#include "tally.h"

struct rdmastat_device;
struct rdmastat_sysfs;

/* A port's source: one of the provider's families, or the driver if NULL. */
struct rdmastat_port_source {
	struct rdmastat_source source;
	struct rdmastat_effort effort;
	struct rdmastat_port *port;
	const struct rdmastat_family *family;
};

/* How QPs are grouped into sets. An empty mask groups by namespace alone. */
struct rdmastat_auto_mode {
	u32 mask;
	bool opcnt;
};

/**
 * struct rdmastat_port - the counters of a port, or of the device as port 0
 * @dev: Its device.
 * @num: Its number.
 * @layout: Its counters.
 * @tally: Their values. With hardware sets, those of the default set.
 * @signature: Of the counters that the last provider added. Their values stay.
 * @changed: When settings last changed. Older values are stale.
 * @seen_lifespan: The lifespan at the last read. ib_core does not say when it
 *	changes.
 * @sources: The driver, then the provider's families.
 * @num_sources: How many of @sources are in use.
 * @books: ib_core's state for the port.
 * @driver_lock: Serialises the driver's get_hw_stats and modify_hw_stat.
 * @sysfs: Our hw_counters, where ib_core has none.
 * @set_layout: The counters of its sets, or NULL until those are known.
 * @set_layout_exact: It is known which of @set_layout sets really count.
 * @sets: All its sets.
 * @set_effort: The queries of those.
 * @history: The totals of released hardware sets.
 * @auto_mode: Off if the mask is empty.
 * @steering: One of the driver's optional counters has been on, so sets may
 *	have state in the driver that only the driver can read and remove.
 */
struct rdmastat_port {
	struct rdmastat_device *dev;
	u32 num;

	struct rdmastat_layout *layout;
	struct rdmastat_tally tally;
	u32 signature;
	ktime_t changed;
	unsigned long seen_lifespan;
	struct rdmastat_port_source sources[1 + RDMASTAT_MAX_FAMILIES];
	unsigned int num_sources;

	struct rdmastat_books books;
	struct mutex driver_lock; /* protects books.scratch too */
	struct rdmastat_sysfs *sysfs;

	struct rdmastat_layout *set_layout;
	bool set_layout_exact;
	struct list_head sets;
	struct rdmastat_effort set_effort;
	u64 *history;
	struct rdmastat_auto_mode auto_mode;
	bool steering;
};

int rdmastat_port_init(struct rdmastat_port *port, struct rdmastat_device *dev,
		       u32 num);
void rdmastat_port_destroy(struct rdmastat_port *port);
void rdmastat_port_add_provider(struct rdmastat_port *port);
void rdmastat_port_remove_provider(struct rdmastat_port *port);
unsigned long *rdmastat_port_lifespan(const struct rdmastat_port *port);
unsigned long rdmastat_port_sources_of(const struct rdmastat_port *port,
				       unsigned int first, unsigned int end);

static inline const char *rdmastat_port_source_name(const struct rdmastat_port_source *from)
{
	return from->family ? from->family->name : "driver";
}

static inline bool rdmastat_port_enabled(const struct rdmastat_port *port,
					 unsigned int index)
{
	return !port->layout->slots[index].absent &&
	       !test_bit(index, port->tally.stats->is_disabled);
}

#endif
