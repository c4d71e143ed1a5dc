// SPDX-License-Identifier: GPL-2.0
/* Merging a provider's counters into the driver's list. */
#include <linux/jhash.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "layout.h"

/* Start from @driver's counters, if any, with room for @spare more. */
struct rdmastat_layout *rdmastat_layout_alloc(const struct rdma_hw_stats *driver,
					      unsigned int spare)
{
	unsigned int i, num = driver ? driver->num_counters : 0;
	struct rdmastat_layout *layout;

	layout = kzalloc(struct_size(layout, slots, num + spare), GFP_NOIO);
	if (!layout)
		return NULL;

	layout->descs = kcalloc(num + spare, sizeof(*layout->descs), GFP_NOIO);
	if (!layout->descs) {
		kfree(layout);
		return NULL;
	}

	for (i = 0; i < num; i++)
		layout->descs[i] = driver->descs[i];
	layout->num_driver = num;
	layout->num = num;
	layout->capacity = num + spare;
	return layout;
}

void rdmastat_layout_free(struct rdmastat_layout *layout)
{
	if (layout)
		kfree(layout->descs);
	kfree(layout);
}

static struct rdmastat_slot *find_slot(struct rdmastat_layout *layout,
				       const char *name)
{
	unsigned int i;

	for (i = 0; i < layout->num_driver; i++)
		if (layout->descs[i].name && !strcmp(layout->descs[i].name, name))
			return &layout->slots[i];
	return NULL;
}

static struct rdmastat_slot *append_slot(struct rdmastat_layout *layout,
					 const struct rdmastat_counter *counter)
{
	bool optional = counter->flags & RDMASTAT_OPTIONAL;

	/* What the driver shows by default must not change under its users. */
	if ((layout->num_driver && !optional) || layout->num == layout->capacity)
		return NULL;

	layout->descs[layout->num] = (struct rdma_stat_desc){
		.name = counter->name,
		.flags = optional ? IB_STAT_FLAG_OPTIONAL : 0,
	};
	return &layout->slots[layout->num++];
}

void rdmastat_layout_add_family(struct rdmastat_layout *layout,
				const struct rdmastat_family *family,
				u16 features)
{
	unsigned int i;

	for (i = 0; i < family->num_counters; i++) {
		const struct rdmastat_counter *counter = &family->counters[i];
		struct rdmastat_slot *slot = find_slot(layout, counter->name);
		u8 width = counter->flags & RDMASTAT_GAUGE ? 0 : counter->width;
		bool absent = counter->needs & ~features;

		if (!slot && !absent)
			slot = append_slot(layout, counter);
		if (slot)
			*slot = (struct rdmastat_slot){ family, counter, width, absent };
	}
}

/* Leave no pointer into a provider: the driver fills all that remains. */
void rdmastat_layout_remove_families(struct rdmastat_layout *layout)
{
	unsigned int i;

	for (i = 0; i < layout->num; i++)
		if (layout->slots[i].family)
			layout->slots[i] = (struct rdmastat_slot){
				.width = layout->slots[i].width,
			};
	layout->num = layout->num_driver;
}

/* Tells whether a provider adds the same counters as the last one did. */
u32 rdmastat_layout_signature(const struct rdmastat_layout *layout)
{
	u32 hash = layout->num;
	unsigned int i;

	for (i = layout->num_driver; i < layout->num; i++)
		hash = jhash(layout->descs[i].name, strlen(layout->descs[i].name), hash);
	return hash;
}
