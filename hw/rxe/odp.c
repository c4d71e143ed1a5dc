// SPDX-License-Identifier: GPL-2.0
/*
 * Counters for ODP MRs, with mlx5's names and meanings. rxe pages memory in and
 * out through two functions of ib_core, which we probe. A page-in is a fault
 * unless its task is within one of rxe's prefetch functions.
 */
#include <compat/odp.h>
#include <linux/kprobes.h>
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "rxe.h"

/* A return probe misses the calls beyond this many at once. */
#define MAX_CALLS	1024

enum { FAULTS, FAULTS_HANDLED, INVALIDATIONS, INVALIDATIONS_HANDLED, PREFETCH, NUM_COUNTERS };

static const struct rdmastat_counter counters[NUM_COUNTERS] = {
	[FAULTS] = { "page_faults", 0, 0, 64, RDMASTAT_PAGES },
	[FAULTS_HANDLED] = { "page_faults_handled", 0, 0, 64, RDMASTAT_EVENTS },
	[INVALIDATIONS] = { "page_invalidations", 0, 0, 64, RDMASTAT_PAGES },
	[INVALIDATIONS_HANDLED] = { "page_invalidations_handled", 0, 0, 64, RDMASTAT_EVENTS },
	[PREFETCH] = { "page_prefetch", 0, 0, 64, RDMASTAT_PAGES },
};

struct odp_mr {
	const void *ibmr;
	atomic64_t value[NUM_COUNTERS];
	struct rhash_head node;
	struct rcu_head rcu;
};

struct prefetcher {
	const struct task_struct *task;
	struct list_head node;
};

static const struct rhashtable_params table_params = {
	.key_len = sizeof(void *),
	.key_offset = offsetof(struct odp_mr, ibmr),
	.head_offset = offsetof(struct odp_mr, node),
	.automatic_shrinking = true,
};

static struct rhashtable table;
static LIST_HEAD(prefetchers);
/* Entries belong to return probes, which free them unseen once disarmed. */
static bool prefetchers_open;
static DEFINE_RAW_SPINLOCK(prefetchers_lock);

/*
 * umem->private is a struct rxe_mr, with its ib_mr a little way in. Another
 * MR's cannot be less than a whole ib_mr away.
 */
static struct odp_mr *find_mr(const struct ib_umem_odp *umem)
{
	struct odp_mr *mr = NULL;
	const void *guess;

	if (umem->umem.ibdev->ops.driver_id != RDMA_DRIVER_RXE)
		return NULL;

	for (guess = umem->private; !mr && guess < umem->private + sizeof(struct ib_mr);
	     guess += __alignof__(struct ib_mr))
		mr = rhashtable_lookup(&table, &guess, table_params);
	return mr;
}

static int on_prefetch(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct prefetcher *prefetcher = (void *)call->data;
	bool listed;

	prefetcher->task = current;
	raw_spin_lock(&prefetchers_lock);
	listed = prefetchers_open;
	if (listed)
		list_add(&prefetcher->node, &prefetchers);
	raw_spin_unlock(&prefetchers_lock);
	return !listed;
}

static int after_prefetch(struct kretprobe_instance *call, struct pt_regs *regs)
{
	raw_spin_lock(&prefetchers_lock);
	if (prefetchers_open)
		list_del(&((struct prefetcher *)call->data)->node);
	raw_spin_unlock(&prefetchers_lock);
	return 0;
}

static void reset_prefetchers(bool open)
{
	raw_spin_lock(&prefetchers_lock);
	INIT_LIST_HEAD(&prefetchers);
	prefetchers_open = open;
	raw_spin_unlock(&prefetchers_lock);
}

static bool prefetching(void)
{
	const struct prefetcher *prefetcher;
	bool found = false;

	raw_spin_lock(&prefetchers_lock);
	list_for_each_entry(prefetcher, &prefetchers, node)
		found |= prefetcher->task == current;
	raw_spin_unlock(&prefetchers_lock);
	return found;
}

/* Returning 1 lets another driver's call go without the return probe. */
static int on_page_in(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct ib_umem_odp *umem = (void *)regs_get_kernel_argument(regs, 0);

	*(const struct ib_umem_odp **)call->data = umem;
	return umem->umem.ibdev->ops.driver_id != RDMA_DRIVER_RXE;
}

/* What is present at registration is mapped before we know the MR, and not counted. */
static int after_page_in(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct ib_umem_odp *umem = *(const struct ib_umem_odp **)call->data;
	int mapped = regs_return_value(regs);
	struct odp_mr *mr;
	bool fault;

	rcu_read_lock();
	mr = mapped >= 0 ? find_mr(umem) : NULL;
	if (mr) {
		fault = !prefetching();
		atomic64_add((u64)mapped << (umem->page_shift - PAGE_SHIFT),
			     &mr->value[fault ? FAULTS : PREFETCH]);
		atomic64_add(fault, &mr->value[FAULTS_HANDLED]);
	}
	rcu_read_unlock();
	return 0;
}

/* The caller holds umem_mutex, and has not yet cleared the pages. */
static void on_page_out(unsigned long ip, unsigned long parent_ip,
			struct ftrace_ops *tracer, struct ftrace_regs *fregs)
{
	struct ib_umem_odp *umem = (void *)compat_ftrace_argument(fregs, 0);
	u64 address = max_t(u64, compat_ftrace_argument(fregs, 1), ib_umem_start(umem));
	u64 end = min_t(u64, compat_ftrace_argument(fregs, 2), ib_umem_end(umem));
	struct odp_mr *mr;
	u64 pages = 0;

	rcu_read_lock();
	mr = find_mr(umem);
	for (; mr && address < end; address += BIT(umem->page_shift))
		pages += compat_odp_page_mapped(umem, address);
	if (pages) {
		atomic64_add(pages << (umem->page_shift - PAGE_SHIFT), &mr->value[INVALIDATIONS]);
		atomic64_inc(&mr->value[INVALIDATIONS_HANDLED]);
	}
	rcu_read_unlock();
}

#define RETURN_PROBE(function, on_entry, on_return, type) {		\
	.kp.symbol_name = function, .maxactive = MAX_CALLS,		\
	.entry_handler = on_entry, .handler = on_return, .data_size = sizeof(type), \
}

static const struct kretprobe templates[] = {
	RETURN_PROBE("rxe_ib_advise_mr", on_prefetch, after_prefetch, struct prefetcher),
	RETURN_PROBE("rxe_ib_prefetch_mr_work", on_prefetch, after_prefetch, struct prefetcher),
	RETURN_PROBE("ib_umem_odp_map_dma_and_lock", on_page_in, after_page_in, void *),
};

static struct kretprobe probes[ARRAY_SIZE(templates)];
static struct kretprobe *probe_list[] = { &probes[0], &probes[1], &probes[2] };
static struct ftrace_ops page_out_tracer;

static int arm(void)
{
	static const char * const page_out[] = { "ib_umem_odp_unmap_dma_pages", NULL };
	int err;

	memcpy(probes, templates, sizeof(probes));
	err = rxe_stat_trace(&page_out_tracer, on_page_out, page_out);
	if (!err) {
		err = register_kretprobes(probe_list, ARRAY_SIZE(probe_list));
		if (err)
			rxe_stat_untrace(&page_out_tracer);
	}
	if (err)
		pr_warn_once("rdmastat_rxe: cannot probe ODP (%pe), so MRs have no counters\n",
			     ERR_PTR(err));
	reset_prefetchers(!err);
	return err;
}

static void disarm(void)
{
	reset_prefetchers(false);
	unregister_kretprobes(probe_list, ARRAY_SIZE(probe_list));
	rxe_stat_untrace(&page_out_tracer);
}

struct rxe_stat_probes rxe_stat_odp_probes = RXE_STAT_PROBES(rxe_stat_odp_probes, arm, disarm);

static void *mr_create(void *priv, struct ib_mr *ibmr)
{
	struct odp_mr *mr;
	int err;

	err = rxe_stat_probes_get(&rxe_stat_odp_probes);
	if (err)
		return ERR_PTR(err);

	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (mr)
		mr->ibmr = ibmr;
	err = mr ? rhashtable_insert_fast(&table, &mr->node, table_params) : -ENOMEM;
	if (err) {
		kfree(mr);
		rxe_stat_probes_put(&rxe_stat_odp_probes);
		return ERR_PTR(err);
	}
	return mr;
}

static void mr_destroy(void *priv, void *state)
{
	struct odp_mr *mr = state;

	rhashtable_remove_fast(&table, &mr->node, table_params);
	kfree_rcu(mr, rcu);
	rxe_stat_probes_put(&rxe_stat_odp_probes);
}

static void mr_query(void *priv, void *state, u64 *values)
{
	struct odp_mr *mr = state;
	int i;

	for (i = 0; i < NUM_COUNTERS; i++)
		values[i] = atomic64_read(&mr->value[i]);
}

static const struct rdmastat_family family = {
	.name = "odp",
	.counters = counters,
	.num_counters = NUM_COUNTERS,
};

const struct rdmastat_mr_ops rxe_stat_mr_ops = {
	.family = &family,
	.create = mr_create,
	.destroy = mr_destroy,
	.query = mr_query,
};

int rxe_stat_odp_init(void)
{
	return rhashtable_init(&table, &table_params);
}

void rxe_stat_odp_exit(void)
{
	rhashtable_destroy(&table);
}
