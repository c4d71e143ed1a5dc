// SPDX-License-Identifier: GPL-2.0
/* Allocation of struct rdma_hw_stats. */
#include <linux/bitmap.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "stats.h"

/* All counters start enabled and at zero. @descs must outlive the result. */
struct rdma_hw_stats *rdmastat_stats_alloc(const struct rdma_stat_desc *descs,
					   unsigned int num_counters)
{
	struct rdma_hw_stats *stats;

	if (num_counters > INT_MAX)
		return NULL;

	stats = kzalloc(struct_size(stats, value, num_counters), GFP_NOIO);
	if (!stats)
		return NULL;

	stats->is_disabled = bitmap_zalloc(num_counters, GFP_NOIO);
	if (!stats->is_disabled) {
		kfree(stats);
		return NULL;
	}

	mutex_init(&stats->lock);
	stats->descs = descs;
	stats->num_counters = num_counters;
	stats->lifespan = msecs_to_jiffies(RDMA_HW_STATS_DEFAULT_LIFESPAN);
	return stats;
}

void rdmastat_stats_free(struct rdma_hw_stats *stats)
{
	if (!stats)
		return;

	mutex_destroy(&stats->lock);
	bitmap_free(stats->is_disabled);
	kfree(stats);
}
