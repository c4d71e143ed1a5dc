// SPDX-License-Identifier: GPL-2.0
/* Turning raw values into 64-bit totals that do not fall. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "stats.h"
#include "totals.h"

/*
 * A counter that wraps and lands just below where it was has gained nearly a lap. Adapters
 * take 10 s for a lap of 32-bit events or packets, and so this long for seven eighths.
 */
#define SMALL_FALL	BIT_ULL(29)
#define SMALL_FALL_MS	8750
/* However long it had, one wrap in 4,096 lands this close. */
#define TINY_FALL	BIT_ULL(20)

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

/* By how much @raw is below the last value. */
static u64 fall_of(const struct rdmastat_totals *totals, unsigned int index, u64 raw)
{
	u64 last = totals->stats->value[index];

	return raw < last && test_bit(index, totals->known) ? last - raw : 0;
}

/* Call this for each value of @reading, and then store them. */
void rdmastat_totals_weigh(const struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw, struct rdmastat_reading *reading)
{
	const struct rdmastat_slot *slot = &layout->slots[index];
	u64 fall = fall_of(totals, index, raw);

	if (!fall || fall >= SMALL_FALL || slot->width != 32 ||
	    (slot->counter && slot->counter->unit == RDMASTAT_BYTES))
		return;

	if (fall < TINY_FALL || ++reading->small_falls > 1 ||
	    reading->last_at > ktime_sub_ms(ktime_get(), SMALL_FALL_MS))
		reading->restarted = true;
}

void rdmastat_totals_store(struct rdmastat_totals *totals,
			   const struct rdmastat_layout *layout,
			   unsigned int index, u64 raw, const struct rdmastat_reading *reading)
{
	const struct rdmastat_slot *slot = &layout->slots[index];
	u64 fall = slot->width ? fall_of(totals, index, raw) : 0;

	if (fall && slot->width < 64 && !reading->restarted)
		totals->wrapped[index] += BIT_ULL(slot->width);
	else if (fall)
		totals->wrapped[index] += slot->sum ? fall : raw + fall;

	totals->stats->value[index] = raw;
	__set_bit(index, totals->known);
}

/* Where @family has the counter @index, or UINT_MAX. */
static unsigned int position_in(const struct rdmastat_family *family,
				const struct rdmastat_layout *layout, unsigned int index)
{
	const struct rdmastat_slot *slot = &layout->slots[index];

	return slot->family == family ? slot->counter - family->counters : UINT_MAX;
}

void rdmastat_totals_store_family(struct rdmastat_totals *totals,
				  const struct rdmastat_layout *layout,
				  const struct rdmastat_family *family,
				  const u64 *values, unsigned int filled,
				  struct rdmastat_reading *reading)
{
	unsigned int i, position;

	for (i = 0; i < layout->num; i++) {
		position = position_in(family, layout, i);
		if (position < filled)
			rdmastat_totals_weigh(totals, layout, i, values[position], reading);
	}
	for (i = 0; i < layout->num; i++) {
		position = position_in(family, layout, i);
		if (position < filled)
			rdmastat_totals_store(totals, layout, i, values[position], reading);
		else if (position != UINT_MAX)
			__clear_bit(i, totals->known);
	}
}
