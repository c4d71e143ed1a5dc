// SPDX-License-Identifier: GPL-2.0
/* Memory regions: whose they are, which are ODP, and the counters of those. */
#include <linux/rhashtable.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "../ib/restrack.h"
#include "mr.h"

/**
 * struct rdmastat_mrs - the MRs of one device
 * @base: The device.
 * @usages: Its owners.
 * @table: Our records, by address. It needs no mutex, and so neither does a pinned MR.
 * @counted: The records that have a state. Protected by base->lock.
 */
struct rdmastat_mrs {
	struct rdmastat_base *base;
	struct rdmastat_usages *usages;
	struct rhashtable table;
	struct list_head counted;
};

/**
 * struct rdmastat_mr - what struct ib_mr does not say
 * @ibmr: The MR. It is only compared.
 * @usage: Its owner's.
 * @odp: It is paged on demand.
 * @state: The provider's, if that counts for it. Protected by the provider's rwsem.
 * @hash_node: In mrs->table.
 * @node: In mrs->counted.
 * @rcu: For freeing.
 */
struct rdmastat_mr {
	struct ib_mr *ibmr;
	struct rdmastat_usage *usage;
	bool odp;
	void *state;
	struct rhash_head hash_node;
	struct list_head node;
	struct rcu_head rcu;
};

static const struct rhashtable_params table_params = {
	.key_len = sizeof(struct ib_mr *),
	.key_offset = offsetof(struct rdmastat_mr, ibmr),
	.head_offset = offsetof(struct rdmastat_mr, hash_node),
	.automatic_shrinking = true,
};

/* The caller keeps @ibmr, and with it the record, from going. */
static struct rdmastat_mr *find(struct rdmastat_mrs *mrs, const struct ib_mr *ibmr)
{
	return rhashtable_lookup_fast(&mrs->table, &ibmr, table_params);
}

static void start_counting(struct rdmastat_mrs *mrs, struct rdmastat_mr *mr)
{
	struct rdmastat_provider_slot *provider = &mrs->base->provider;
	void *state;

	lockdep_assert_held(&provider->rwsem);

	if (!provider->ops || !provider->ops->mrs)
		return;

	state = provider->ops->mrs->create(provider->attachment.priv, mr->ibmr);
	if (state == ERR_PTR(-ENOMEM))
		rdmastat_fault(mrs->base, RDMASTAT_FAULT_NO_MEMORY);
	if (IS_ERR_OR_NULL(state))
		return;

	mr->state = state;
	mutex_lock(&mrs->base->lock);
	list_add(&mr->node, &mrs->counted);
	mutex_unlock(&mrs->base->lock);
}

static void stop_counting(struct rdmastat_mrs *mrs, struct rdmastat_mr *mr)
{
	struct rdmastat_provider_slot *provider = &mrs->base->provider;

	lockdep_assert_held(&provider->rwsem);

	if (!mr->state)
		return;

	mutex_lock(&mrs->base->lock);
	list_del(&mr->node);
	mutex_unlock(&mrs->base->lock);
	provider->ops->mrs->destroy(provider->attachment.priv, mr->state);
	mr->state = NULL;
}

/* Without a record, an MR is taken for one that is older than we are. */
static void track(struct rdmastat_mrs *mrs, struct ib_mr *ibmr, bool odp,
		  const struct rdmastat_mr *old)
{
	struct rdmastat_mr *mr;

	if (rdmastat_closing(mrs->base))
		return;

	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		goto err;

	mr->ibmr = ibmr;
	mr->odp = odp;
	mr->usage = old ? rdmastat_usage_get(old->usage) :
			  rdmastat_usage_of_task(mrs->usages, current);
	if (!mr->usage || rhashtable_insert_fast(&mrs->table, &mr->hash_node, table_params))
		goto err_free;

	if (odp) {
		down_read(&mrs->base->provider.rwsem);
		start_counting(mrs, mr);
		up_read(&mrs->base->provider.rwsem);
	}
	return;

err_free:
	rdmastat_usage_put(mrs->usages, mr->usage);
	kfree(mr);
err:
	rdmastat_fault(mrs->base, RDMASTAT_FAULT_NO_MEMORY);
}

void rdmastat_mr_registered(struct rdmastat_mrs *mrs, struct ib_mr *ibmr, int access)
{
	track(mrs, ibmr, access & IB_ACCESS_ON_DEMAND, NULL);
}

/* A re-registration has made @new. ib_core deregisters @old next. */
void rdmastat_mr_replaced(struct rdmastat_mrs *mrs, struct ib_mr *old, struct ib_mr *new,
			  int flags, int access)
{
	const struct rdmastat_mr *before = find(mrs, old);

	if (flags & IB_MR_REREG_ACCESS)
		track(mrs, new, access & IB_ACCESS_ON_DEMAND, before);
	else if (before)
		track(mrs, new, before->odp, before);
}

void rdmastat_mr_deregistering(struct rdmastat_mrs *mrs, struct ib_mr *ibmr)
{
	struct rdmastat_mr *mr = find(mrs, ibmr);

	if (!mr)
		return;

	if (mr->odp) {
		down_read(&mrs->base->provider.rwsem);
		stop_counting(mrs, mr);
		up_read(&mrs->base->provider.rwsem);
	}
	rhashtable_remove_fast(&mrs->table, &mr->hash_node, table_params);
	rdmastat_usage_put(mrs->usages, mr->usage);
	kfree_rcu(mr, rcu);
}

static int read_provider(const struct rdmastat_provider_slot *provider, void *state,
			 struct sk_buff *table)
{
	struct nlattr *nest = nla_nest_start(table, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	const struct rdmastat_family *family = provider->ops->mrs->family;
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	unsigned int i;

	if (!nest)
		return -EMSGSIZE;

	provider->ops->mrs->query(provider->attachment.priv, state, values);
	for (i = 0; i < family->num_counters; i++)
		if (rdma_nl_stat_hwcounter_entry(table, family->counters[i].name, values[i]))
			return -EMSGSIZE;
	nla_nest_end(table, nest);
	return 0;
}

/* Only the driver knows whether an MR that has no record is ODP. Some ask their firmware. */
static int read_counters(struct rdmastat_mrs *mrs, struct ib_mr *ibmr,
			 const struct rdmastat_mr *mr, struct sk_buff **table)
{
	/* Not base->driver: mlx5 sets this op only after it has registered. */
	const struct ib_device_ops *ops = &mrs->base->ibdev->ops;
	void *state = mr ? mr->state : NULL;
	int err;

	if (!state && (!ops->fill_stat_mr_entry || (mr && !mr->odp)))
		return 0;

	*table = alloc_skb(NLMSG_GOODSIZE, GFP_KERNEL);
	if (!*table)
		return -ENOMEM;
	if (state)
		return read_provider(&mrs->base->provider, state, *table);

	/* To our callers, -ENOENT is an MR that they may not see. */
	err = ops->fill_stat_mr_entry(*table, ibmr);
	return err == -ENOENT ? 0 : err;
}

static void copy_creator(const struct rdma_restrack_entry *res, struct rdmastat_record *record)
{
	record->mr.kernel = rdma_is_kernel_res(res);
	if (record->mr.kernel)
		strscpy(record->mr.kernel_name, res->kern_name ?: "",
			sizeof(record->mr.kernel_name));
	else if (res->task)
		record->pid = task_tgid_vnr(res->task);
}

/* Drops the reference on @ibmr. Returns -ENOENT if @view may not see it. */
static int copy_mr(const struct rdmastat_view *view, struct ib_mr *ibmr,
		   struct rdmastat_record *record)
{
	const struct rdmastat_mr *mr = find(view->mrs, ibmr);
	struct rdmastat_usages *usages = view->mrs->usages;
	struct rdmastat_usage *usage;
	int err;

	usage = mr ? rdmastat_usage_get(mr->usage) : rdmastat_usage_of_res(usages, &ibmr->res);
	if (!usage) {
		err = -ENOMEM;
	} else if (!rdmastat_view_sees(view, &usage->owner)) {
		err = -ENOENT;
	} else {
		rdmastat_record_set_owner(record, &usage->owner);
		record->id = ibmr->res.id;
		record->mr.length = ibmr->length;
		copy_creator(&ibmr->res, record);
		err = read_counters(view->mrs, ibmr, mr, &record->table);
	}
	rdmastat_usage_put(usages, usage);
	rdma_restrack_put(&ibmr->res);
	return err;
}

int rdmastat_snapshot_one_mr(const struct rdmastat_view *view, u32 id,
			     struct rdmastat_record *record)
{
	struct ib_mr *ibmr = view->mrs ? rdmastat_restrack_get_mr(view->ibdev, id) : NULL;

	return ibmr ? copy_mr(view, ibmr, record) : -ENOENT;
}

int rdmastat_snapshot_mr(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			 struct rdmastat_record *record)
{
	struct ib_mr *ibmr;
	int err;

	while (view->mrs && (ibmr = rdmastat_restrack_next_mr(view->ibdev, &cursor->id))) {
		err = copy_mr(view, ibmr, record);
		if (err != -ENOENT)
			return err;
		cursor->id++;
		cond_resched();
	}
	return -ENOENT;
}

struct rdmastat_mrs *rdmastat_mrs_alloc(struct rdmastat_usages *usages)
{
	struct rdmastat_mrs *mrs = kzalloc(sizeof(*mrs), GFP_KERNEL);

	if (!mrs || rhashtable_init(&mrs->table, &table_params)) {
		kfree(mrs);
		return NULL;
	}
	mrs->base = usages->base;
	mrs->usages = usages;
	INIT_LIST_HEAD(&mrs->counted);
	return mrs;
}

/* With the provider's rwsem held for writing, nobody else changes the list. */
void rdmastat_mrs_remove_provider(struct rdmastat_mrs *mrs)
{
	while (mrs && !list_empty(&mrs->counted)) {
		stop_counting(mrs, list_first_entry(&mrs->counted, struct rdmastat_mr, node));
		cond_resched();
	}
}

static void free_record(void *mr, void *unused)
{
	kfree(mr);
}

/* Nobody else can reach the device any more, and its usages go next. */
void rdmastat_mrs_free(struct rdmastat_mrs *mrs)
{
	if (mrs)
		rhashtable_free_and_destroy(&mrs->table, free_record, NULL);
	kfree(mrs);
}
