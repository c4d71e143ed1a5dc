// SPDX-License-Identifier: GPL-2.0
/*
 * A user context keeps the sets that its QPs were given, until it is closed. UCX asks
 * firmware for the set of a QP that it then destroys, and names that id from then on.
 */
#include <linux/slab.h>

#include "hold.h"

/* No application can name a software set, so only an owner's own is worth keeping. */
static bool worth_holding(const struct rdmastat_set *set)
{
	return set->counter || rdmastat_set_is_owners(set);
}

/* A QP has joined @set. The caller keeps @context, which may be NULL, from being closed. */
void rdmastat_hold(struct rdmastat_set *set, const struct ib_ucontext *context)
{
	struct rdmastat_sets *sets = set->sets;
	struct rdmastat_hold *hold;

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
	hold->context_id = context->res.valid ? context->res.id : -1LL;
	hold->set = rdmastat_set_get(set);
	set->num_holds++;
	hash_add(sets->holds, &hold->node, (unsigned long)context);
}

static struct rdmastat_set *find_idle(struct rdmastat_sets *sets,
				      const struct rdmastat_set_key *key,
				      const struct ib_ucontext *context)
{
	struct rdmastat_set *set;
	struct rdmastat_hold *hold;

	hash_for_each_possible(sets->holds, hold, node, (unsigned long)context) {
		set = hold->set;
		if (hold->context == context && set->users == set->num_holds && !set->mixed &&
		    set->key.grouping.manual && set->key.usage == key->usage &&
		    set->key.port == key->port)
			return set;
	}
	return NULL;
}

/* Returns whether @set now shows zeros, as a new one would. */
static bool restart_unlocks(struct rdmastat_set *set)
{
	unsigned int i, num = rdmastat_set_port(set)->layout->capacity;
	ktime_t now = ktime_get();
	struct rdmastat_refresh refresh = { .asked_at = now, .since = now };

	do {
		rdmastat_set_refresh(set, &refresh);
	} while (rdmastat_refresh_wait_unlocks(&refresh, &set->sets->base->scheduler));
	if (set->query.succeeded_at < now)
		return false;

	set->earlier = set->earlier ?: kcalloc(num, sizeof(u64), GFP_NOIO);
	for (i = 0; set->earlier && i < num; i++)
		set->earlier[i] = rdmastat_totals_get(&set->totals, i);
	return set->earlier;
}

/*
 * Binds and unbinds by hand would use up the device. So get a set of such a @key that
 * has no QP and that @context keeps, for one of its QPs. NULL if there is none to be had.
 */
struct rdmastat_set *rdmastat_hold_reuse(struct rdmastat_sets *sets,
					 const struct rdmastat_set_key *key,
					 const struct ib_ucontext *context)
{
	struct rdmastat_set *set;

	mutex_lock(&sets->base->lock);
	set = rdmastat_set_get(find_idle(sets, key, context));
	if (set && !restart_unlocks(set)) {
		rdmastat_set_put(set);
		set = NULL;
	}
	mutex_unlock(&sets->base->lock);
	return set;
}

static void drop(struct rdmastat_hold *hold)
{
	hash_del(&hold->node);
	hold->set->num_holds--;
	rdmastat_set_put(hold->set);
	kfree(hold);
}

void rdmastat_holds_context_closed(struct rdmastat_sets *sets, const struct ib_ucontext *context)
{
	struct hlist_node *next;
	struct rdmastat_hold *hold;

	hash_for_each_possible_safe(sets->holds, hold, next, node, (unsigned long)context)
		if (hold->context == context)
			drop(hold);
}

/* Those on @set, or all if that is NULL. */
void rdmastat_holds_drop(struct rdmastat_sets *sets, const struct rdmastat_set *set)
{
	struct hlist_node *next;
	unsigned int bucket;
	struct rdmastat_hold *hold;

	hash_for_each_safe(sets->holds, bucket, next, hold, node)
		if (!set || hold->set == set)
			drop(hold);
}
