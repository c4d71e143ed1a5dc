// SPDX-License-Identifier: GPL-2.0
/* Merging a provider's counters into the driver's list. */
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
	layout->names = kcalloc(spare, sizeof(*layout->names), GFP_NOIO);
	if (!layout->descs || !layout->names) {
		rdmastat_layout_free(layout);
		return NULL;
	}

	for (i = 0; i < num; i++)
		layout->descs[i] = driver->descs[i];
	layout->num_driver = num;
	layout->num = num;
	layout->num_named = num;
	layout->capacity = num + spare;
	return layout;
}

void rdmastat_layout_free(struct rdmastat_layout *layout)
{
	if (!layout)
		return;

	kfree(layout->descs);
	kfree(layout->names);
	kfree(layout);
}

/* Its index, or -1. */
int rdmastat_find_name(const struct rdma_stat_desc *descs, unsigned int num, const char *name)
{
	unsigned int i;

	for (i = 0; i < num; i++)
		if (descs[i].name && !strncmp(descs[i].name, name, RDMASTAT_NAME_SIZE - 1))
			return i;
	return -1;
}

/* Forget who fills a slot that is not the driver's, but not its name. */
static void vacate(struct rdmastat_layout *layout, unsigned int index)
{
	layout->descs[index] = (struct rdma_stat_desc){
		.name = layout->names[index - layout->num_driver],
	};
	layout->slots[index].absent = true;
}

/* The index of @name, which gets the next if it has none. -1 if there is no room. */
int rdmastat_layout_reserve(struct rdmastat_layout *layout, const char *name)
{
	int index = rdmastat_find_name(layout->descs, layout->num_named, name);

	if (index >= 0 || !*name || layout->num_named == layout->capacity)
		return index;

	index = layout->num_named++;
	strscpy(layout->names[index - layout->num_driver], name, RDMASTAT_NAME_SIZE);
	vacate(layout, index);
	return index;
}

static int append(struct rdmastat_layout *layout, const struct rdmastat_counter *counter)
{
	bool optional = counter->flags & RDMASTAT_OPTIONAL;
	int index;

	/* What the driver shows by default must not change under its users. */
	if (layout->num_driver && !optional && !(counter->flags & RDMASTAT_RARE))
		return -1;

	index = rdmastat_layout_reserve(layout, counter->name);
	if (index < 0)
		return index;

	layout->descs[index] = (struct rdma_stat_desc){
		.name = counter->name,
		.flags = optional ? IB_STAT_FLAG_OPTIONAL : 0,
	};
	layout->num = layout->num_named;
	return index;
}

static void add_counters(struct rdmastat_layout *layout, const struct rdmastat_family *family,
			 u16 features, bool rare)
{
	const struct rdmastat_family *filler = family->by_driver ? NULL : family;
	unsigned int i;

	for (i = 0; i < family->num_counters; i++) {
		const struct rdmastat_counter *counter = &family->counters[i];
		int index = rdmastat_find_name(layout->descs, layout->num_driver, counter->name);
		u8 width = counter->flags & RDMASTAT_GAUGE ? 0 : counter->width;
		bool absent = counter->needs & ~features;

		if (rare != !!(counter->flags & RDMASTAT_RARE))
			continue;
		if (index < 0 && !absent && filler)
			index = append(layout, counter);
		if (index >= 0)
			layout->slots[index] = (struct rdmastat_slot){
				filler, counter, width, counter->flags & RDMASTAT_SUM, absent
			};
	}
}

/* All its counters but the rare ones. */
void rdmastat_layout_add_family(struct rdmastat_layout *layout,
				const struct rdmastat_family *family,
				u16 features)
{
	add_counters(layout, family, features, false);
}

/* These come after all families, so that they move no counter that users know by its index. */
void rdmastat_layout_add_rare(struct rdmastat_layout *layout,
			      const struct rdmastat_family *family, u16 features)
{
	add_counters(layout, family, features, true);
}

/* Disable those of @stats, which may be NULL, that have never counted. */
void rdmastat_layout_hide_rare(const struct rdmastat_layout *layout, struct rdma_hw_stats *stats)
{
	unsigned int i;

	for (i = layout->num_driver; stats && i < layout->num; i++)
		if (layout->slots[i].absent ||
		    (rdmastat_slot_has(&layout->slots[i], RDMASTAT_RARE) && !stats->value[i]))
			__set_bit(i, stats->is_disabled);
}

/* Leave no pointer into a provider: the driver fills all that remains. */
void rdmastat_layout_remove_families(struct rdmastat_layout *layout)
{
	unsigned int i;

	for (i = 0; i < layout->num; i++)
		if (layout->slots[i].counter)
			layout->slots[i] = (struct rdmastat_slot){
				.width = layout->slots[i].width,
				.sum = layout->slots[i].sum,
			};
	for (i = layout->num_driver; i < layout->num; i++)
		vacate(layout, i);
	layout->num = layout->num_driver;
}
