// SPDX-License-Identifier: GPL-2.0
/* Memory regions: whose they are, which are ODP, and the counters of those. */
#include <linux/rhashtable.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "../hw/generic/generic.h"
#include "attach/restrack.h"
#include "mr.h"

/**
 * struct rdmastat_mr - what struct ib_mr does not say
 * @ibmr: The MR. It is only compared.
 * @account: Its creator's namespace.
 * @odp: It is paged on demand.
 * @state: The provider's, if that counts for it. Protected by provider_rwsem.
 * @hash_node: In dev->mrs.
 * @dev_node: In dev->mr_list.
 * @rcu: For freeing.
 */
struct rdmastat_mr {
	struct ib_mr *ibmr;
	struct rdmastat_account *account;
	bool odp;
	void *state;
	struct rhash_head hash_node;
	struct list_head dev_node;
	struct rcu_head rcu;
};

static const struct rhashtable_params table_params = {
	.key_len = sizeof(struct ib_mr *),
	.key_offset = offsetof(struct rdmastat_mr, ibmr),
	.head_offset = offsetof(struct rdmastat_mr, hash_node),
	.automatic_shrinking = true,
};

/* The caller keeps @ibmr, and with it the record, from going. */
static struct rdmastat_mr *find(struct rdmastat_device *dev, const struct ib_mr *ibmr)
{
	return rhashtable_lookup_fast(&dev->mrs, &ibmr, table_params);
}

static void stop_counting(struct rdmastat_device *dev, struct rdmastat_mr *mr)
{
	if (mr->state)
		dev->provider->mrs->destroy(dev->attachment.priv, mr->state);
	mr->state = NULL;
}

static bool link_record(struct rdmastat_device *dev, struct rdmastat_mr *mr,
			const struct rdmastat_mr *old)
{
	lockdep_assert_held(&dev->lock);

	mr->account = old ? rdmastat_account_get(old->account) :
			    rdmastat_account_of_task(dev, current);
	if (!mr->account || rhashtable_insert_fast(&dev->mrs, &mr->hash_node, table_params)) {
		rdmastat_account_put(dev, mr->account);
		return false;
	}
	list_add_tail(&mr->dev_node, &dev->mr_list);
	return true;
}

/* Without a record, an MR is taken for one that is older than we are. */
static void record(struct rdmastat_device *dev, struct ib_mr *ibmr, bool odp,
		   const struct rdmastat_mr *old)
{
	struct rdmastat_mr *mr;
	bool linked;
	void *state;

	if (READ_ONCE(dev->state) == RDMASTAT_CLOSING)
		return;

	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr) {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	mr->ibmr = ibmr;
	mr->odp = odp;
	mutex_lock(&dev->lock);
	linked = link_record(dev, mr, old);
	mutex_unlock(&dev->lock);
	if (!linked) {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		kfree(mr);
	} else if (odp) {
		down_read(&dev->provider_rwsem);
		if (dev->provider && dev->provider->mrs) {
			state = dev->provider->mrs->create(dev->attachment.priv, ibmr);
			mr->state = IS_ERR(state) ? NULL : state;
			if (state == ERR_PTR(-ENOMEM))
				rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		}
		up_read(&dev->provider_rwsem);
	}
}

void rdmastat_mr_registered(struct rdmastat_device *dev, struct ib_mr *ibmr, int access)
{
	record(dev, ibmr, access & IB_ACCESS_ON_DEMAND, NULL);
}

/* A re-registration has made @new. ib_core deregisters @old next. */
void rdmastat_mr_replaced(struct rdmastat_device *dev, struct ib_mr *old,
			  struct ib_mr *new, int flags, int access)
{
	const struct rdmastat_mr *before = find(dev, old);

	if (flags & IB_MR_REREG_ACCESS)
		record(dev, new, access & IB_ACCESS_ON_DEMAND, before);
	else if (before)
		record(dev, new, before->odp, before);
}

void rdmastat_mr_deregistering(struct rdmastat_device *dev, struct ib_mr *ibmr)
{
	struct rdmastat_mr *mr = find(dev, ibmr);

	if (!mr)
		return;

	if (mr->odp) {
		down_read(&dev->provider_rwsem);
		stop_counting(dev, mr);
		up_read(&dev->provider_rwsem);
	}

	mutex_lock(&dev->lock);
	rhashtable_remove_fast(&dev->mrs, &mr->hash_node, table_params);
	list_del(&mr->dev_node);
	rdmastat_account_put(dev, mr->account);
	mutex_unlock(&dev->lock);
	kfree_rcu(mr, rcu);
}

static int query_provider(struct rdmastat_device *dev, void *state, struct sk_buff *table)
{
	const struct rdmastat_mr_ops *ops = dev->provider->mrs;
	struct nlattr *nest = nla_nest_start(table, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	unsigned int i;

	if (!nest)
		return -EMSGSIZE;

	ops->query(dev->attachment.priv, state, values);
	for (i = 0; i < ops->family->num_counters; i++)
		if (rdma_nl_stat_hwcounter_entry(table, ops->family->counters[i].name, values[i]))
			return -EMSGSIZE;
	nla_nest_end(table, nest);
	return 0;
}

/* Only the driver knows whether an MR that has no record is ODP. */
static int query(struct rdmastat_device *dev, const struct rdmastat_mr *mr,
		 struct rdmastat_mr_view *view)
{
	skb_trim(view->table, 0);
	if (mr && mr->state)
		return query_provider(dev, mr->state, view->table);
	return !mr || mr->odp ? rdmastat_generic_query_mr(dev, view->mr, view->table) : 0;
}

/* Drops the reference on view->mr. Returns -ENOENT if @net may not see it. */
static int visit_one(struct rdmastat_device *dev, const struct net *net,
		     struct rdmastat_mr_view *view, rdmastat_mr_visitor visit, void *data)
{
	const struct rdmastat_mr *mr = find(dev, view->mr);
	struct rdmastat_account *account;
	int err;

	mutex_lock(&dev->lock);
	account = mr ? rdmastat_account_get(mr->account) :
		       rdmastat_account_of_owner(dev, &view->mr->res);
	err = !account ? -ENOMEM : rdmastat_sees(dev, net, account) ? 0 : -ENOENT;
	view->account = account;
	if (!err) {
		/* Some drivers ask their firmware. */
		mutex_unlock(&dev->lock);
		err = query(dev, mr, view);
		mutex_lock(&dev->lock);
		err = err ?: visit(view, data);
	}
	rdmastat_account_put(dev, account);
	mutex_unlock(&dev->lock);

	rdma_restrack_put(&view->mr->res);
	return err;
}

int rdmastat_mr_visit(struct rdmastat_device *dev, const struct net *net, u32 id,
		      rdmastat_mr_visitor visit, void *data)
{
	struct rdmastat_mr_view view = { .table = alloc_skb(NLMSG_GOODSIZE, GFP_KERNEL) };
	int err;

	if (!view.table)
		return -ENOMEM;

	view.mr = dev->tracks_mrs ? rdmastat_restrack_get_mr(dev, id) : NULL;
	err = view.mr ? visit_one(dev, net, &view, visit, data) : -ENOENT;
	consume_skb(view.table);
	return err;
}

/* Visit the MRs that @net may see, from *@id on. That is left at the next one. */
int rdmastat_mrs_walk(struct rdmastat_device *dev, const struct net *net,
		      unsigned long *id, rdmastat_mr_visitor visit, void *data)
{
	struct rdmastat_mr_view view = { .table = alloc_skb(NLMSG_GOODSIZE, GFP_KERNEL) };
	int err = 0;

	if (!view.table)
		return -ENOMEM;

	for (; dev->tracks_mrs && (view.mr = rdmastat_restrack_next_mr(dev, id)); ++*id) {
		err = visit_one(dev, net, &view, visit, data);
		if (err && err != -ENOENT)
			break;
		err = 0;
		cond_resched();
	}
	consume_skb(view.table);
	return err;
}

int rdmastat_mrs_init(struct rdmastat_device *dev)
{
	int err = rhashtable_init(&dev->mrs, &table_params);

	dev->tracks_mrs = !err;
	return err;
}

/* With provider_rwsem held for writing, a record that has a state cannot go. */
void rdmastat_mrs_remove_provider(struct rdmastat_device *dev)
{
	struct rdmastat_mr *mr;

	mutex_lock(&dev->lock);
	list_for_each_entry(mr, &dev->mr_list, dev_node) {
		if (!mr->state)
			continue;
		mutex_unlock(&dev->lock);
		stop_counting(dev, mr);
		cond_resched();
		mutex_lock(&dev->lock);
	}
	mutex_unlock(&dev->lock);
}

/* Nobody else can reach @dev any more, and its accounts go next. */
void rdmastat_mrs_destroy(struct rdmastat_device *dev)
{
	struct rdmastat_mr *mr, *next;

	if (dev->tracks_mrs)
		rhashtable_destroy(&dev->mrs);
	list_for_each_entry_safe(mr, next, &dev->mr_list, dev_node)
		kfree(mr);
}
