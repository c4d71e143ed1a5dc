// SPDX-License-Identifier: GPL-2.0
/* Turning raw values into 64-bit totals that do not fall. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "stats.h"
#include "totals.h"

/* On failure too, the caller calls rdmastat_totals_destroy(). */
int rdmastat_totals_init(struct rdmastat_totals *totals,
			 const struct rdmastat_layout *layout)
{
	totals->stats = rdmastat_stats_alloc(layout->descs, layout->capacity);
	totals->wrapped = kcalloc(layout->capacity, sizeof(u64), GFP_NOIO);
	totals->known = bitmap_zalloc(layout->capacity, GFP_NOIO);

	return totals->stats && totals->wrapped && totals->known ? 0 : -ENOMEM;
}

void rdmastat_totals_destroy(struct rdmastat_totals *totals)
{
	rdmastat_stats_free(totals->stats);
	kfree(totals->wrapped);
	bitmap_free(totals->known);
}

/*
 * Start from the driver's last values, so that sysfs has a number to show. They
 * may be of any age, and so do not count as read.
 */
void rdmastat_totals_seed(struct rdmastat_totals *totals,
			  const struct rdma_hw_stats *from)
{
	int i;

	for (i = 0; i < min(from->num_counters, totals->stats->num_counters); i++) {
		if (!test_bit(i, totals->known))
			totals->stats->value[i] = from->value[i];
		__assign_bit(i, totals->stats->is_disabled,
			     test_bit(i, from->is_disabled));
	}
}

void rdmastat_totals_forget(struct rdmastat_totals *totals, unsigned int index)
{
	totals->stats->value[index] = 0;
	totals->wrapped[index] = 0;
	__clear_bit(index, totals->known);
}

void rdmastat_totals_store(struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw)
{
	u64 last = totals->stats->value[index];
	u8 width = layout->slots[index].width;

	if (raw < last && width && test_bit(index, totals->known))
		totals->wrapped[index] += width < 64 ? BIT_ULL(width) : last;

	totals->stats->value[index] = raw;
	__set_bit(index, totals->known);
}

void rdmastat_totals_store_family(struct rdmastat_totals *totals,
				  const struct rdmastat_layout *layout,
				  const struct rdmastat_family *family,
				  const u64 *values, unsigned int filled)
{
	unsigned int i, position;

	for (i = 0; i < layout->num; i++) {
		if (layout->slots[i].family != family)
			continue;

		position = layout->slots[i].counter - family->counters;
		if (position < filled)
			rdmastat_totals_store(totals, layout, i, values[position]);
		else
			__clear_bit(i, totals->known);
	}
}
