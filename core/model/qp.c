// SPDX-License-Identifier: GPL-2.0
/* Our records of QPs, and their links to sets. */
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "../ib/restrack.h"
#include "hold.h"
#include "qp.h"

/* The default calls memcmp(), and each verb and each packet of Soft-RoCE comes here. */
static int key_differs(struct rhashtable_compare_arg *arg, const void *obj)
{
	const struct rdmastat_qp *qp = obj;

	return qp->key != *(const void * const *)arg->key;
}

static const struct rhashtable_params table_params = {
	.key_len = sizeof(void *),
	.key_offset = offsetof(struct rdmastat_qp, key),
	.head_offset = offsetof(struct rdmastat_qp, hash_node),
	.obj_cmpfn = key_differs,
	.automatic_shrinking = true,
};

static struct rhashtable table;
/* Jobs make QPs by the ten thousand, and kmalloc() would round each record up to 512 bytes. */
static struct kmem_cache *cache;

struct rdmastat_qp *rdmastat_qp_find(const void *key)
{
	return rhashtable_lookup_fast(&table, &key, table_params);
}

/* A kernel QP may have the name of rdma_cm, but its PD has that of the user. */
static struct rdmastat_usage *usage_of_qp(struct rdmastat_usages *usages, struct ib_qp *ibqp,
					  struct task_struct *creator)
{
	if (rdmastat_is_xrc_target(ibqp))
		return rdmastat_usage_of_task(usages, creator);
	if (rdma_is_kernel_res(&ibqp->res) && ibqp->pd)
		return rdmastat_usage_of_res(usages, &ibqp->pd->res);
	return rdmastat_usage_of_res(usages, &ibqp->res);
}

/* Takes the reference on @usage, which may be NULL, whether or not it succeeds. */
static struct rdmastat_qp *qp_alloc(struct rdmastat_qps *qps, const void *key, struct ib_qp *ibqp,
				    struct rdmastat_usage *usage)
{
	struct rdmastat_qp *qp = usage ? kmem_cache_zalloc(cache, GFP_NOIO) : NULL;

	if (!qp)
		goto err_put;

	qp->qps = qps;
	qp->key = key;
	qp->ibqp = ibqp;
	qp->usage = usage;
	INIT_LIST_HEAD(&qp->target_node);
	INIT_LIST_HEAD(&qp->direct_node);
	INIT_LIST_HEAD(&qp->watch.node);
	INIT_LIST_HEAD(&qp->rules.node);
	mutex_init(&qp->lock);
	qp->state = RDMASTAT_QPS_UNKNOWN;
	if (ibqp) {
		qp->qpn = ibqp->qp_num;
		qp->port = rdmastat_is_port(qps->base, ibqp->port) ? ibqp->port : 0;
	}
	if (rhashtable_insert_fast(&table, &qp->hash_node, table_params))
		goto err_free;

	list_add_tail(&qp->node, &qps->list);
	return qp;

err_free:
	kmem_cache_free(cache, qp);
err_put:
	if (usage)
		rdmastat_usage_put_locked(qps->sets->usages, usage);
	return NULL;
}

static struct rdmastat_qp *qp_create(struct rdmastat_qps *qps, struct ib_qp *ibqp,
				     struct task_struct *creator)
{
	struct rdmastat_qp *qp;

	qp = qp_alloc(qps, ibqp, ibqp, usage_of_qp(qps->sets->usages, ibqp, creator));
	if (!qp)
		return NULL;

	qp->ownerless = rdmastat_is_xrc_target(ibqp) && rdmastat_qp_is_hosts(qp) &&
			(!creator || (creator->flags & (PF_KTHREAD | PF_EXITING)));
	if (!rdmastat_is_xrc_target(ibqp))
		creator = rdma_is_kernel_res(&ibqp->res) ? NULL : ibqp->res.task;
	rdmastat_connection_init(&qp->connection, ibqp->qp_type, creator);
	return qp;
}

/* @qp is in no set. If it is one of verbs, its own lock is held too. */
void rdmastat_qp_make_direct(struct rdmastat_qp *qp, const struct ib_ucontext *context)
{
	qp->direct = true;
	WRITE_ONCE(qp->context, context);
	list_add_tail(&qp->direct_node, &qp->qps->direct.list);
	if (qp->ibqp)
		rdmastat_qp_set_number(qp, qp->qpn);
}

/* Make the record of a QP that is an object of the driver's. It has no number yet. */
struct rdmastat_qp *rdmastat_qp_track_direct(struct rdmastat_qps *qps, struct ib_uobject *uobject,
					     struct task_struct *creator)
{
	struct rdmastat_usages *usages = qps->sets->usages;
	struct rdmastat_qp *qp;

	lockdep_assert_held(&qps->base->lock);

	qp = qp_alloc(qps, uobject, NULL, rdmastat_usage_of_task(usages, creator));
	if (!qp) {
		usages->owner_unknown = true;
		rdmastat_fault(qps->base, RDMASTAT_FAULT_NO_MEMORY);
		return NULL;
	}

	rdmastat_connection_init(&qp->connection, IB_QPT_DRIVER, creator);
	rdmastat_qp_make_direct(qp, uobject->context);
	return qp;
}

/*
 * Find or make the record of @ibqp. NULL for lack of memory. @creator may be NULL, and
 * matters only for an XRC target.
 */
struct rdmastat_qp *rdmastat_qp_track(struct rdmastat_qps *qps, struct ib_qp *ibqp,
				      struct task_struct *creator)
{
	struct rdmastat_qp *qp = rdmastat_qp_find(ibqp);

	if (qp)
		return qp;

	mutex_lock(&qps->base->lock);
	qp = rdmastat_qp_find(ibqp);
	if (!qp)
		qp = qp_create(qps, ibqp, creator);
	mutex_unlock(&qps->base->lock);
	return qp;
}

/*
 * @key is new. A record with its address is of a kernel QP whose destroy was under
 * way at the load, and is freed with its device.
 */
void rdmastat_qp_unhash(const void *key)
{
	struct rdmastat_qp *stale;

	rcu_read_lock();
	stale = rdmastat_qp_find(key);
	if (stale)
		rhashtable_remove_fast(&table, &stale->hash_node, table_params);
	rcu_read_unlock();
}

/* Under base->lock, the result stays open. It may be NULL. */
const struct ib_ucontext *rdmastat_qp_context(const struct rdmastat_qp *qp)
{
	return rdmastat_restrack_context_of(qp->ibqp) ?: READ_ONCE(qp->context);
}

/* An XRC target belongs to no context, and any that modifies it can learn its set. */
void rdmastat_qp_set_context(struct rdmastat_qp *qp, const struct ib_ucontext *context)
{
	lockdep_assert_held(&qp->qps->base->lock);

	WRITE_ONCE(qp->context, context);
	list_move(&qp->target_node, &qp->qps->targets);
	if (qp->bound_set)
		rdmastat_hold(qp->bound_set, context);
}

void rdmastat_qps_context_closed(struct rdmastat_qps *qps, const struct ib_ucontext *context)
{
	struct rdmastat_qp *qp;

	mutex_lock(&qps->base->lock);
	list_for_each_entry(qp, &qps->targets, target_node)
		if (qp->context == context)
			WRITE_ONCE(qp->context, NULL);
	rdmastat_holds_context_closed(qps->sets, context);
	mutex_unlock(&qps->base->lock);
}

static void clear_miss(struct rdmastat_qp *qp)
{
	if (qp->uncounted) {
		qp->uncounted->uncounted_qps--;
		qp->qps->sets->usages->uncounted_qps--;
	}
	qp->uncounted = NULL;
	qp->has_missed = false;
}

/* @qp counts for the host until hardware can move it, which may be soon. */
void rdmastat_qp_wait(struct rdmastat_qp *qp, u32 port)
{
	lockdep_assert_held(&qp->qps->base->lock);

	if (qp->uncounted)
		return;
	qp->uncounted = &qp->usage->ports[port];
	qp->uncounted->uncounted_qps++;
	qp->qps->sets->usages->uncounted_qps++;
}

void rdmastat_qp_miss(struct rdmastat_qp *qp, u32 port)
{
	rdmastat_qp_wait(qp, port);
	if (qp->has_missed)
		return;
	qp->has_missed = true;
	qp->uncounted->missed_binds++;
	qp->qps->sets->usages->missed_binds++;
}

/* The administrator has QPs of several owners in @set: see rdmastat_set_give_to_host(). */
void rdmastat_qps_mix(struct rdmastat_set *set, bool credit)
{
	struct rdmastat_qp *qp, *next;

	if (set->mixed)
		return;

	set->mixed = true;
	rdmastat_set_give_to_host(set, credit);
	rbtree_postorder_for_each_entry_safe(qp, next, &set->qps, set_node)
		if (rdmastat_owner_is_job(&qp->usage->owner))
			rdmastat_qp_miss(qp, set->key.port);
}

/* Firmware has lost @set, and its direct QPs cannot be moved to another. */
void rdmastat_qps_strand(struct rdmastat_set *set)
{
	struct rdmastat_qp *qp, *next;

	rbtree_postorder_for_each_entry_safe(qp, next, &set->qps, set_node)
		if (qp->direct)
			rdmastat_qp_miss(qp, set->key.port);
}

static u32 qpn_of(const struct rb_node *node)
{
	return rb_entry(node, struct rdmastat_qp, set_node)->qpn;
}

static bool qpn_less(struct rb_node *a, const struct rb_node *b)
{
	return qpn_of(a) < qpn_of(b);
}

/* Record that @qp is bound to @set, which may be NULL. */
void rdmastat_qp_link(struct rdmastat_qp *qp, struct rdmastat_set *set)
{
	struct rdmastat_set *old = qp->bound_set;

	lockdep_assert_held(&qp->qps->base->lock);

	if (old) {
		rb_erase(&qp->set_node, &old->qps);
		old->num_qps--;
	}
	if (set) {
		rb_add(&qp->set_node, &set->qps, qpn_less);
		set->num_qps++;
		if (set->key.usage == qp->usage)
			clear_miss(qp);
		else if (set->mixed && rdmastat_owner_is_job(&qp->usage->owner))
			rdmastat_qp_miss(qp, set->key.port);
	}
	WRITE_ONCE(qp->bound_set, rdmastat_set_get(set));
	rdmastat_set_put(old);
}

/* Record that the traffic of @qp now goes to the set that it is bound to. */
void rdmastat_qp_commit_move(struct rdmastat_qp *qp)
{
	if (!qp->direct)
		qp->elsewhere = false;
	if (!qp->bound_set)
		qp->watch.always_in_set = false;
	rdmastat_set_put(rcu_replace_pointer(qp->counting_set, rdmastat_set_get(qp->bound_set),
					     lockdep_is_held(&qp->qps->base->lock)));
}

/* Whatever happens to @qp from now on is no failure. */
void rdmastat_qp_unwatch(struct rdmastat_qp *qp)
{
	lockdep_assert_held(&qp->qps->base->lock);

	WRITE_ONCE(qp->watch.on, false);
	qp->watch.urgent = false;
	list_del_init(&qp->watch.node);
	if (qp->qps->watch.asking == qp)
		qp->qps->watch.asking = NULL;
}

/* Copy up to @max numbers, from @first on and in order. Returns how many. */
u32 rdmastat_qps_of_set(const struct rdmastat_set *set, u32 first, u32 *qpns, u32 max)
{
	struct rb_node *node = set->qps.rb_node, *from = NULL;
	u32 num = 0;

	while (node) {
		if (qpn_of(node) >= first)
			from = node;
		node = qpn_of(node) >= first ? node->rb_left : node->rb_right;
	}
	for (; from && num < max; from = rb_next(from))
		qpns[num++] = qpn_of(from);
	return num;
}

void rdmastat_qp_unlink(struct rdmastat_qp *qp)
{
	rdmastat_qp_link(qp, NULL);
	rdmastat_qp_commit_move(qp);
	clear_miss(qp);
}

static void end_direct(struct rdmastat_qp *qp)
{
	rdmastat_qp_unnumber(qp);
	list_del_init(&qp->direct_node);
	if (qp->qps->direct.asking == qp)
		qp->qps->direct.asking = NULL;
}

/* A direct QP is in RESET. One of verbs, whose lock is held too, is the driver's again. */
void rdmastat_qp_reset_direct(struct rdmastat_qp *qp)
{
	rdmastat_qp_unlink(qp);
	qp->elsewhere = false;
	if (!qp->ibqp)
		return;

	end_direct(qp);
	qp->direct = false;
	WRITE_ONCE(qp->context, NULL);
}

void rdmastat_qps_unlink(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp;

	list_for_each_entry(qp, &qps->list, node)
		rdmastat_qp_unlink(qp);
}

static void qp_free(struct rcu_head *rcu)
{
	kmem_cache_free(cache, container_of(rcu, struct rdmastat_qp, rcu));
}

/* Does not touch qp->ibqp, which may have been freed. */
void rdmastat_qp_forget(struct rdmastat_qp *qp)
{
	struct rdmastat_qps *qps = qp->qps;

	mutex_lock(&qps->base->lock);
	rhashtable_remove_fast(&table, &qp->hash_node, table_params);
	list_del(&qp->node);
	list_del(&qp->target_node);
	end_direct(qp);
	rdmastat_qp_unwatch(qp);
	put_pid(qp->connection.pid);
	rdmastat_qp_unlink(qp);
	rdmastat_retention_put(qp->retention);
	rdmastat_usage_put_locked(qps->sets->usages, qp->usage);
	mutex_unlock(&qps->base->lock);
	call_rcu(&qp->rcu, qp_free);
}

void rdmastat_qps_init(struct rdmastat_qps *qps, struct rdmastat_sets *sets, work_func_t rescan)
{
	qps->base = sets->base;
	qps->sets = sets;
	INIT_LIST_HEAD(&qps->list);
	INIT_LIST_HEAD(&qps->targets);
	init_rwsem(&qps->direct.rwsem);
	mutex_init(&qps->direct.hook_lock);
	INIT_LIST_HEAD(&qps->direct.list);
	INIT_WORK(&qps->rescan, rescan);
	sets->waiters = &qps->rescan;
	qps->user_retention = (struct rdmastat_retention){ .sets = sets, .bit = BIT(0) };
	qps->kernel_retention = (struct rdmastat_retention){ .sets = sets, .bit = BIT(1) };
}

/* We are about to stop seeing QPs go, and another device may reuse an address. */
void rdmastat_qps_hide(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp;

	mutex_lock(&qps->base->lock);
	list_for_each_entry(qp, &qps->list, node) {
		rhashtable_remove_fast(&table, &qp->hash_node, table_params);
		rdmastat_qp_unnumber(qp);
	}
	mutex_unlock(&qps->base->lock);

	/* A provider that has found a record goes on to its device. */
	synchronize_rcu();
}

/* Nobody else can reach the device any more. */
void rdmastat_qps_forget(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp, *next;

	list_for_each_entry_safe(qp, next, &qps->list, node)
		rdmastat_qp_forget(qp);
}

int rdmastat_qp_table_init(void)
{
	int err;

	cache = KMEM_CACHE(rdmastat_qp, 0);
	if (!cache)
		return -ENOMEM;

	err = rhashtable_init(&table, &table_params);
	if (err)
		kmem_cache_destroy(cache);
	return err;
}

void rdmastat_qp_table_exit(void)
{
	rhashtable_destroy(&table);
	/* For qp_free(), which is in this module. */
	rcu_barrier();
	kmem_cache_destroy(cache);
}
