// SPDX-License-Identifier: GPL-2.0
/*
 * A user context keeps the sets that its QPs were given, until it is closed. UCX asks
 * firmware for the set of a QP that it then destroys, and names that id from then on.
 */
#include <linux/slab.h>

#include "../ib/restrack.h"
#include "hold.h"

/* One of the users of @set. @context is only compared. */
struct hold {
	const struct ib_ucontext *context;
	struct rdmastat_set *set;
	struct hlist_node node;
};

/* A set that was bound by hand ends when the administrator says, as on stock. */
static bool worth_holding(const struct rdmastat_set *set)
{
	return set->counter ? !set->key.grouping.manual : rdmastat_set_is_owners(set);
}

/* @qp has joined @set. The caller keeps it from being destroyed. */
void rdmastat_hold(struct rdmastat_set *set, struct ib_qp *qp)
{
	const struct ib_ucontext *context = rdmastat_restrack_context_of(qp);
	struct rdmastat_sets *sets = set->sets;
	struct hold *hold;

	lockdep_assert_held(&sets->base->lock);

	if (!context || set->lost || !worth_holding(set))
		return;

	hash_for_each_possible(sets->holds, hold, node, (unsigned long)context)
		if (hold->context == context && hold->set == set)
			return;

	hold = kmalloc(sizeof(*hold), GFP_NOIO);
	if (!hold) {
		rdmastat_fault(sets->base, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}
	hold->context = context;
	hold->set = rdmastat_set_get(set);
	hash_add(sets->holds, &hold->node, (unsigned long)context);
}

static void drop(struct hold *hold)
{
	hash_del(&hold->node);
	rdmastat_set_put(hold->set);
	kfree(hold);
}

void rdmastat_hold_context_closed(struct rdmastat_sets *sets, const struct ib_ucontext *context)
{
	struct hlist_node *next;
	struct hold *hold;

	mutex_lock(&sets->base->lock);
	hash_for_each_possible_safe(sets->holds, hold, next, node, (unsigned long)context)
		if (hold->context == context)
			drop(hold);
	mutex_unlock(&sets->base->lock);
}

/* Those on @set, or all if that is NULL. */
void rdmastat_holds_drop(struct rdmastat_sets *sets, const struct rdmastat_set *set)
{
	struct hlist_node *next;
	unsigned int bucket;
	struct hold *hold;

	hash_for_each_safe(sets->holds, bucket, next, hold, node)
		if (!set || hold->set == set)
			drop(hold);
}
