// SPDX-License-Identifier: GPL-2.0
/* A port's own counters, and the queries that fill them. */
#include <linux/slab.h>

#include "../hw/generic/generic.h"
#include "device.h"

static int query_family(struct rdmastat_port *port,
			const struct rdmastat_family *family)
{
	struct rdmastat_device *dev = port->dev;
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	int filled;

	filled = family->query(dev->attachment.priv, port->num, values);
	if (filled < 0)
		return filled;

	mutex_lock(&dev->lock);
	rdmastat_tally_store_family(&port->tally, port->layout, family, values,
				    filled);
	mutex_unlock(&dev->lock);
	return 0;
}

static void port_source_work(struct work_struct *work)
{
	struct rdmastat_port_source *from =
		container_of(work, struct rdmastat_port_source, source.work);
	const struct rdmastat_family *family = from->family;
	struct rdmastat_port *port = from->port;
	struct rdmastat_device *dev = port->dev;
	ktime_t began = rdmastat_source_begin(dev, &from->source);
	int err;

	if (family)
		err = query_family(port, family);
	else
		err = rdmastat_generic_query_port(port);

	mutex_lock(&dev->lock);
	rdmastat_source_end(dev, &from->source, rdmastat_port_source_name(from), began, err);
	mutex_unlock(&dev->lock);
}

/* On failure too, the caller calls rdmastat_port_destroy(). */
int rdmastat_port_init(struct rdmastat_port *port, struct rdmastat_device *dev,
		       u32 num)
{
	unsigned int i;
	int err;

	port->dev = dev;
	port->num = num;
	mutex_init(&port->driver_lock);
	INIT_LIST_HEAD(&port->sets);
	for (i = 0; i < ARRAY_SIZE(port->sources); i++) {
		port->sources[i].port = port;
		rdmastat_source_init(&port->sources[i].source, port_source_work,
				     &port->sources[i].effort);
	}
	port->num_sources = 1;
	port->changed = KTIME_MIN;

	err = rdmastat_books_find(port);
	if (err)
		return err;

	port->layout = rdmastat_layout_alloc(port->books.scratch,
					     RDMASTAT_MAX_COUNTERS);
	if (!port->layout)
		return -ENOMEM;

	port->history = kcalloc(port->layout->num_driver, sizeof(u64), GFP_KERNEL);
	if (!port->history)
		return -ENOMEM;

	return rdmastat_tally_init(&port->tally, port->layout);
}

void rdmastat_port_destroy(struct rdmastat_port *port)
{
	rdmastat_tally_destroy(&port->tally);
	kfree(port->history);
	rdmastat_layout_free(port->set_layout);
	rdmastat_layout_free(port->layout);
	rdmastat_books_forget(port);
}

static void restart_sources(struct rdmastat_port *port)
{
	unsigned int i;

	for (i = 0; i < port->num_sources; i++) {
		rdmastat_source_reset(&port->sources[i].source);
		port->sources[i].effort = (struct rdmastat_effort){};
	}
}

/* A provider that comes back finds its totals, as the driver's always stay. */
static void forget_other_provider(struct rdmastat_port *port)
{
	const struct rdmastat_layout *layout = port->layout;
	u32 signature = rdmastat_layout_signature(layout);
	unsigned int i;

	if (signature == port->signature)
		return;

	port->signature = signature;
	for (i = layout->num_driver; i < layout->num; i++) {
		rdmastat_tally_forget(&port->tally, i);
		__assign_bit(i, port->tally.stats->is_disabled,
			     rdmastat_layout_optional(layout, i));
	}
}

void rdmastat_port_add_provider(struct rdmastat_port *port)
{
	enum rdmastat_scope scope = port->num ? RDMASTAT_SCOPE_PORT :
						RDMASTAT_SCOPE_DEVICE;
	const struct rdmastat_provider *provider = port->dev->provider;
	unsigned int i;

	lockdep_assert_held(&port->dev->lock);

	for (i = 0; i < provider->num_families; i++) {
		const struct rdmastat_family *family = provider->families[i];

		if (family->scope != scope)
			continue;
		rdmastat_layout_add_family(port->layout, family,
					   port->dev->attachment.features);
		port->sources[port->num_sources++].family = family;
	}
	forget_other_provider(port);
	restart_sources(port);
}

void rdmastat_port_remove_provider(struct rdmastat_port *port)
{
	lockdep_assert_held(&port->dev->lock);

	rdmastat_layout_remove_families(port->layout);
	restart_sources(port);
	port->num_sources = 1;
}

/* A mask of the sources that fill the enabled counters from @first up to @end. */
unsigned long rdmastat_port_sources_of(const struct rdmastat_port *port,
				       unsigned int first, unsigned int end)
{
	unsigned long mask = 0;
	unsigned int i, s;

	for (i = first; i < end; i++)
		for (s = 0; rdmastat_port_enabled(port, i) && s < port->num_sources; s++)
			if (port->sources[s].family == port->layout->slots[i].family)
				mask |= BIT(s);
	return mask;
}

/* In jiffies. It is kept where the port's lifespan file reads and writes it. */
unsigned long *rdmastat_port_lifespan(const struct rdmastat_port *port)
{
	return &(port->books.stats ?: port->tally.stats)->lifespan;
}
