// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for Soft-RoCE. The port's counters are the driver's own, which
 * cost nothing to read. Sets are ours, as the driver has none.
 */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "rxe.h"

#define MAX_SETS	4096

#define BOTH_WAYS(index, name, unit)					\
	[(index) + RXE_STAT_SENT] = { "sent_" name, 0, 0, 64, unit },	\
	[(index) + RXE_STAT_RCVD] = { "rcvd_" name, 0, 0, 64, unit }

static const struct rdmastat_counter set_counters[RXE_STAT_NUM_COUNTERS] = {
	BOTH_WAYS(RXE_STAT_PKTS, "pkts", RDMASTAT_PACKETS),
	BOTH_WAYS(RXE_STAT_BYTES, "bytes", RDMASTAT_BYTES),
	BOTH_WAYS(RXE_STAT_SENDS, "sends", RDMASTAT_EVENTS),
	BOTH_WAYS(RXE_STAT_WRITES, "writes", RDMASTAT_EVENTS),
	BOTH_WAYS(RXE_STAT_READS, "reads", RDMASTAT_EVENTS),
	BOTH_WAYS(RXE_STAT_ATOMICS, "atomics", RDMASTAT_EVENTS),
	BOTH_WAYS(RXE_STAT_NAKS, "naks", RDMASTAT_PACKETS),
	/* The port has these two, so they keep its names. */
	[RXE_STAT_RNR_NAKS + RXE_STAT_SENT] = { "send_rnr_err", 0, 0, 64, RDMASTAT_PACKETS },
	[RXE_STAT_RNR_NAKS + RXE_STAT_RCVD] = { "rcvd_rnr_err", 0, 0, 64, RDMASTAT_PACKETS },
};

static const struct rdmastat_family set_family = {
	.name = "packets",
	.counters = set_counters,
	.num_counters = ARRAY_SIZE(set_counters),
};

static void *set_create(void *priv)
{
	struct rxe_stat_set *set = kzalloc(sizeof(*set), GFP_KERNEL);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);

	set->counts = alloc_percpu(struct rxe_stat_counts);
	err = set->counts ? rxe_stat_probes_get() : -ENOMEM;
	if (err) {
		free_percpu(set->counts);
		kfree(set);
		return ERR_PTR(err);
	}
	return set;
}

static void set_destroy(void *priv, void *state)
{
	struct rxe_stat_set *set = state;

	rxe_stat_probes_put();
	free_percpu(set->counts);
	kfree(set);
}

static int set_query(void *priv, u32 id, void *state, u64 *values)
{
	struct rxe_stat_set *set = state;
	int cpu, i;

	for (i = 0; i < RXE_STAT_NUM_COUNTERS; i++) {
		values[i] = 0;
		for_each_possible_cpu(cpu)
			values[i] += READ_ONCE(per_cpu_ptr(set->counts, cpu)->value[i]);
	}
	return RXE_STAT_NUM_COUNTERS;
}

static const struct rdmastat_set_ops sets = {
	.family = &set_family,
	.create = set_create,
	.destroy = set_destroy,
	.query = set_query,
};

static int rxe_stat_attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{
	att->max_sets = MAX_SETS;
	return 0;
}

static const struct rdmastat_provider provider = {
	.name = "rxe",
	.driver_id = RDMA_DRIVER_RXE,
	.sets = &sets,
	.attach = rxe_stat_attach,
};

module_rdmastat_provider(provider);

MODULE_ALIAS_RDMASTAT(RDMA_DRIVER_RXE, 14);
MODULE_DESCRIPTION("rdmastat provider for Soft-RoCE");
MODULE_LICENSE("GPL");
