/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_LAYOUT_H
#define _RDMASTAT_LIB_LAYOUT_H

#include <rdmastat/provider.h>

/* Providers' counters are told apart by this much of their names. */
#define RDMASTAT_NAME_SIZE	48

/* How many counters a provider can add to the driver's sets. */
#define RDMASTAT_SET_SPARE	12

/**
 * struct rdmastat_slot - where one counter's value comes from
 * @family: The provider's family that fills it, or NULL if the driver does.
 * @counter: The provider's entry for it, or NULL.
 * @width: Its bits in hardware, or 0 if it is a gauge or may be one. This outlasts
 *	@family, so that wraps are still carried once the driver fills it again.
 * @sum: It has RDMASTAT_SUM. This outlasts @family too.
 * @absent: It is never shown: the device lacks it, or sets do not count it.
 */
struct rdmastat_slot {
	const struct rdmastat_family *family;
	const struct rdmastat_counter *counter;
	u8 width;
	bool sum;
	bool absent;
};

/**
 * struct rdmastat_layout - the counters of a port or of its sets, in order
 * @num_driver: How many came from the driver. They are first, and never move.
 * @num: How many there are with the provider's additions.
 * @num_named: The same, with those of earlier providers. A name keeps its place, and so
 *	its totals, for a provider that comes back.
 * @capacity: How many there can be, so that changing provider cannot fail.
 * @descs: Names and flags.
 * @names: Copies of those that are not the driver's.
 * @slots: Sources.
 */
struct rdmastat_layout {
	unsigned int num_driver;
	unsigned int num;
	unsigned int num_named;
	unsigned int capacity;
	struct rdma_stat_desc *descs;
	char (*names)[RDMASTAT_NAME_SIZE];
	struct rdmastat_slot slots[];
};

struct rdmastat_layout *rdmastat_layout_alloc(const struct rdma_hw_stats *driver,
					      unsigned int spare);
void rdmastat_layout_free(struct rdmastat_layout *layout);
void rdmastat_layout_add_family(struct rdmastat_layout *layout,
				const struct rdmastat_family *family,
				u16 features);
void rdmastat_layout_add_rare(struct rdmastat_layout *layout,
			      const struct rdmastat_family *family, u16 features);
void rdmastat_layout_hide_rare(const struct rdmastat_layout *layout, struct rdma_hw_stats *stats);
void rdmastat_layout_remove_families(struct rdmastat_layout *layout);
int rdmastat_layout_reserve(struct rdmastat_layout *layout, const char *name);
int rdmastat_find_name(const struct rdma_stat_desc *descs, unsigned int num, const char *name);

static inline bool rdmastat_slot_has(const struct rdmastat_slot *slot, u8 flags)
{
	return slot->counter && !slot->absent && (slot->counter->flags & flags);
}

static inline bool rdmastat_slot_wraps(const struct rdmastat_slot *slot)
{
	return slot->width && slot->width < 64 && !slot->absent;
}

static inline bool rdmastat_layout_optional(const struct rdmastat_layout *layout,
					    unsigned int index)
{
	return layout->descs[index].flags & IB_STAT_FLAG_OPTIONAL;
}

#endif
