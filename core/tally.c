// SPDX-License-Identifier: GPL-2.0
/* Turning raw values into 64-bit totals that do not fall. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "stats.h"
#include "tally.h"

/* On failure too, the caller calls rdmastat_tally_destroy(). */
int rdmastat_tally_init(struct rdmastat_tally *tally,
			const struct rdmastat_layout *layout)
{
	tally->stats = rdmastat_stats_alloc(layout->descs, layout->capacity);
	tally->carry = kcalloc(layout->capacity, sizeof(u64), GFP_KERNEL);
	tally->known = bitmap_zalloc(layout->capacity, GFP_KERNEL);

	return tally->stats && tally->carry && tally->known ? 0 : -ENOMEM;
}

void rdmastat_tally_destroy(struct rdmastat_tally *tally)
{
	rdmastat_stats_free(tally->stats);
	kfree(tally->carry);
	bitmap_free(tally->known);
}

/*
 * Start from the driver's last values, so that sysfs has a number to show. They
 * may be of any age, and so do not count as read.
 */
void rdmastat_tally_seed(struct rdmastat_tally *tally,
			 const struct rdma_hw_stats *from)
{
	int i;

	for (i = 0; i < min(from->num_counters, tally->stats->num_counters); i++) {
		if (!test_bit(i, tally->known))
			tally->stats->value[i] = from->value[i];
		__assign_bit(i, tally->stats->is_disabled,
			     test_bit(i, from->is_disabled));
	}
}

void rdmastat_tally_forget(struct rdmastat_tally *tally, unsigned int index)
{
	tally->stats->value[index] = 0;
	tally->carry[index] = 0;
	__clear_bit(index, tally->known);
}

void rdmastat_tally_store(struct rdmastat_tally *tally,
			  const struct rdmastat_layout *layout,
			  unsigned int index, u64 raw)
{
	u64 last = tally->stats->value[index];
	u8 width = layout->slots[index].width;

	if (raw < last && width && test_bit(index, tally->known))
		tally->carry[index] += width < 64 ? BIT_ULL(width) : last;

	tally->stats->value[index] = raw;
	__set_bit(index, tally->known);
}

void rdmastat_tally_store_family(struct rdmastat_tally *tally,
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
			rdmastat_tally_store(tally, layout, i, values[position]);
		else
			__clear_bit(i, tally->known);
	}
}
