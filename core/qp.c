// SPDX-License-Identifier: GPL-2.0
/* Our records of QPs, and their links to sets. */
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "qp.h"
#include "retain.h"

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
 * Return: What the provider's ``create`` returned for the set, or NULL.
 */
void *rdmastat_qp_set_state(const struct ib_qp *qp)
{
	struct rdmastat_qp *record = rdmastat_qp_find(qp);
	struct rdmastat_set *set;

	set = record ? rcu_dereference(record->counted) : NULL;
	return set ? set->state : NULL;
}
EXPORT_SYMBOL_GPL(rdmastat_qp_set_state);

static struct rdmastat_qp *qp_create(struct rdmastat_device *dev,
				     struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);

	if (!qp)
		return NULL;

	qp->ibqp = ibqp;
	qp->qpn = ibqp->qp_num;
	mutex_init(&qp->lock);
	qp->account = rdmastat_account_of_owner(dev, &ibqp->res);
	if (!qp->account || rhashtable_insert_fast(&table, &qp->hash_node, table_params)) {
		rdmastat_account_put(dev, qp->account);
		kfree(qp);
		return NULL;
	}
	list_add_tail(&qp->dev_node, &dev->qps);
	return qp;
}

/* Find or make the record of @ibqp. NULL for lack of memory. */
struct rdmastat_qp *rdmastat_qp_track(struct rdmastat_device *dev,
				      struct ib_qp *ibqp)
{
	struct rdmastat_qp *qp = rdmastat_qp_find(ibqp);

	if (qp)
		return qp;

	mutex_lock(&dev->lock);
	qp = rdmastat_qp_find(ibqp) ?: qp_create(dev, ibqp);
	mutex_unlock(&dev->lock);
	return qp;
}

static void clear_miss(struct rdmastat_qp *qp)
{
	if (qp->missed)
		qp->missed->uncounted_qps--;
	qp->missed = NULL;
}

void rdmastat_qp_miss(struct rdmastat_qp *qp, struct rdmastat_port *port)
{
	lockdep_assert_held(&port->dev->lock);

	if (qp->missed)
		return;
	qp->missed = &qp->account->shares[port->num];
	qp->missed->uncounted_qps++;
	qp->missed->missed_binds++;
	port->dev->missed_binds++;
}

static bool qpn_less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct rdmastat_qp, set_node)->qpn <
	       rb_entry(b, struct rdmastat_qp, set_node)->qpn;
}

/* Record that @qp is bound to @set, which may be NULL. */
void rdmastat_qp_link(struct rdmastat_qp *qp, struct rdmastat_set *set)
{
	struct rdmastat_set *old = qp->set;

	if (old) {
		rb_erase(&qp->set_node, &old->qps);
		old->num_qps--;
	}
	if (set) {
		rb_add(&qp->set_node, &set->qps, qpn_less);
		set->num_qps++;
		clear_miss(qp);
	}
	WRITE_ONCE(qp->set, rdmastat_set_get(set));
	rdmastat_set_put(old);
}

/* Record that the traffic of @qp now goes to the set that it is bound to. */
void rdmastat_qp_settle(struct rdmastat_qp *qp)
{
	rdmastat_set_put(rcu_replace_pointer(qp->counted, rdmastat_set_get(qp->set),
					     true));
}

/* The QP of @set with the lowest number from @qpn on. */
struct rdmastat_qp *rdmastat_qp_from(const struct rdmastat_set *set, u32 qpn)
{
	struct rdmastat_qp *qp, *best = NULL;
	struct rb_node *node = set->qps.rb_node;

	while (node) {
		qp = rb_entry(node, struct rdmastat_qp, set_node);
		if (qp->qpn >= qpn)
			best = qp;
		node = qp->qpn >= qpn ? node->rb_left : node->rb_right;
	}
	return best;
}

static void qp_unlink(struct rdmastat_qp *qp)
{
	rdmastat_qp_link(qp, NULL);
	rdmastat_qp_settle(qp);
	clear_miss(qp);
}

void rdmastat_qps_unlink(struct rdmastat_device *dev)
{
	struct rdmastat_qp *qp;

	lockdep_assert_held(&dev->lock);

	list_for_each_entry(qp, &dev->qps, dev_node)
		qp_unlink(qp);
}

/* Does not touch qp->ibqp, which may have been freed. */
void rdmastat_qp_forget(struct rdmastat_device *dev, struct rdmastat_qp *qp)
{
	mutex_lock(&dev->lock);
	rhashtable_remove_fast(&table, &qp->hash_node, table_params);
	list_del(&qp->dev_node);
	qp_unlink(qp);
	rdmastat_retention_put(qp->retention);
	rdmastat_account_put(dev, qp->account);
	mutex_unlock(&dev->lock);
	kfree_rcu(qp, rcu);
}

/* We are about to stop seeing QPs go, and another device may reuse an address. */
void rdmastat_qps_hide(struct rdmastat_device *dev)
{
	struct rdmastat_qp *qp;

	mutex_lock(&dev->lock);
	list_for_each_entry(qp, &dev->qps, dev_node)
		rhashtable_remove_fast(&table, &qp->hash_node, table_params);
	mutex_unlock(&dev->lock);
}

void rdmastat_qps_destroy(struct rdmastat_device *dev)
{
	struct rdmastat_qp *qp, *next;

	list_for_each_entry_safe(qp, next, &dev->qps, dev_node)
		rdmastat_qp_forget(dev, qp);
}

int rdmastat_qp_table_init(void)
{
	return rhashtable_init(&table, &table_params);
}

void rdmastat_qp_table_exit(void)
{
	rhashtable_destroy(&table);
}
