// SPDX-License-Identifier: GPL-2.0
/* Our records of QPs, and their links to sets. */
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "../ib/restrack.h"
#include "hold.h"
#include "qp.h"

static const struct rhashtable_params table_params = {
	.key_len = sizeof(struct ib_qp *),
	.key_offset = offsetof(struct rdmastat_qp, ibqp),
	.head_offset = offsetof(struct rdmastat_qp, hash_node),
	.automatic_shrinking = true,
};

static struct rhashtable table;

struct rdmastat_qp *rdmastat_qp_find(const struct ib_qp *ibqp)
{
	return rhashtable_lookup_fast(&table, &ibqp, table_params);
}

/**
 * rdmastat_qp_set_state() - find the software set that counts a QP
 * @qp: The QP. It is only compared, so any pointer is safe.
 *
 * Context: Any, under rcu_read_lock() for as long as the result is used.
 * Takes constant time and no lock.
 * Return: What the provider's ``create`` returned for the set, or NULL. While
 * its port has any set, a QP that is bound to none has the default one.
 */
void *rdmastat_qp_set_state(const struct ib_qp *qp)
{
	u32 *scratch;

	return rdmastat_qp_state(qp, &scratch);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_set_state);

/**
 * rdmastat_qp_state() - find a QP's software set, and a word of its own
 * @qp: The QP. It is only compared, so any pointer is safe.
 * @scratch: If there is a set, this is pointed to a word for the provider's use.
 *	That is 0 in a new QP, and again after each move to RESET and
 *	each time that the port had no set.
 *
 * Context: As for rdmastat_qp_set_state().
 * Return: The same.
 */
void *rdmastat_qp_state(const struct ib_qp *qp, u32 **scratch)
{
	struct rdmastat_qp *record = rdmastat_qp_find(qp);
	struct rdmastat_default_set *default_set;
	struct rdmastat_set *set;
	u8 generation;

	if (!record)
		return NULL;

	/* Between two default sets, the provider may have seen nothing. */
	default_set = &record->qps->sets->ports[READ_ONCE(record->port)].default_set;
	generation = READ_ONCE(default_set->generation);
	if (unlikely(READ_ONCE(record->generation) != generation)) {
		WRITE_ONCE(record->generation, generation);
		WRITE_ONCE(record->scratch, 0);
	}

	*scratch = &record->scratch;
	set = rcu_dereference(record->counting_set);
	return set ? set->state : rcu_dereference(default_set->state);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_state);

/**
 * rdmastat_qp_by_number() - find a QP for the calls that only compare it
 * @ibdev: A device that is registered.
 * @qpn: The number, as in a user's completion.
 *
 * Context: Any.
 * Return: A pointer that must not be followed, or NULL.
 */
const struct ib_qp *rdmastat_qp_by_number(const struct ib_device *ibdev, u32 qpn)
{
	return rdmastat_restrack_peek_qp(ibdev, qpn);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_by_number);

/**
 * rdmastat_qpn_set_state() - find the software set that counts a QP, by its number
 * @ibdev: A device that is registered.
 * @qpn: The number, as in a user's completion.
 *
 * Context: As for rdmastat_qp_set_state(), while the provider has a set.
 * Return: The same.
 */
void *rdmastat_qpn_set_state(const struct ib_device *ibdev, u32 qpn)
{
	return rdmastat_qp_set_state(rdmastat_restrack_peek_qp(ibdev, qpn));
}
EXPORT_SYMBOL_GPL(rdmastat_qpn_set_state);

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

static struct rdmastat_qp *qp_create(struct rdmastat_qps *qps, struct ib_qp *ibqp,
				     struct task_struct *creator)
{
	struct rdmastat_qp *qp = kzalloc(sizeof(*qp), GFP_NOIO);

	if (!qp)
		return NULL;

	qp->qps = qps;
	qp->ibqp = ibqp;
	qp->qpn = ibqp->qp_num;
	qp->port = rdmastat_is_port(qps->base, ibqp->port) ? ibqp->port : 0;
	INIT_LIST_HEAD(&qp->target_node);
	INIT_LIST_HEAD(&qp->watch.node);
	mutex_init(&qp->lock);
	qp->state = RDMASTAT_QPS_UNKNOWN;
	qp->usage = usage_of_qp(qps->sets->usages, ibqp, creator);
	if (!qp->usage)
		goto err_free;
	qp->ownerless = rdmastat_is_xrc_target(ibqp) && rdmastat_qp_is_hosts(qp) &&
			(!creator || (creator->flags & (PF_KTHREAD | PF_EXITING)));
	if (rhashtable_insert_fast(&table, &qp->hash_node, table_params))
		goto err_put;

	if (!rdmastat_is_xrc_target(ibqp))
		creator = rdma_is_kernel_res(&ibqp->res) ? NULL : ibqp->res.task;
	rdmastat_connection_init(&qp->connection, ibqp, creator);
	list_add_tail(&qp->node, &qps->list);
	return qp;

err_put:
	rdmastat_usage_put_locked(qps->sets->usages, qp->usage);
err_free:
	kfree(qp);
	return NULL;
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
 * @ibqp is new. A record with its address is of a kernel QP whose destroy was under
 * way at the load, and is freed with its device.
 */
void rdmastat_qp_unhash(const struct ib_qp *ibqp)
{
	struct rdmastat_qp *stale;

	rcu_read_lock();
	stale = rdmastat_qp_find(ibqp);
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

static void qp_unlink(struct rdmastat_qp *qp)
{
	rdmastat_qp_link(qp, NULL);
	rdmastat_qp_commit_move(qp);
	clear_miss(qp);
}

void rdmastat_qps_unlink(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp;

	list_for_each_entry(qp, &qps->list, node)
		qp_unlink(qp);
}

/* Does not touch qp->ibqp, which may have been freed. */
void rdmastat_qp_forget(struct rdmastat_qp *qp)
{
	struct rdmastat_qps *qps = qp->qps;

	mutex_lock(&qps->base->lock);
	rhashtable_remove_fast(&table, &qp->hash_node, table_params);
	list_del(&qp->node);
	list_del(&qp->target_node);
	rdmastat_qp_unwatch(qp);
	put_pid(qp->connection.pid);
	qp_unlink(qp);
	rdmastat_retention_put(qp->retention);
	rdmastat_usage_put_locked(qps->sets->usages, qp->usage);
	mutex_unlock(&qps->base->lock);
	kfree_rcu(qp, rcu);
}

void rdmastat_qps_init(struct rdmastat_qps *qps, struct rdmastat_sets *sets, work_func_t rescan)
{
	qps->base = sets->base;
	qps->sets = sets;
	INIT_LIST_HEAD(&qps->list);
	INIT_LIST_HEAD(&qps->targets);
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
	list_for_each_entry(qp, &qps->list, node)
		rhashtable_remove_fast(&table, &qp->hash_node, table_params);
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
	return rhashtable_init(&table, &table_params);
}

void rdmastat_qp_table_exit(void)
{
	rhashtable_destroy(&table);
}
