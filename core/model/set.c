// SPDX-License-Identifier: GPL-2.0
/* The life of a set. */
#include <linux/slab.h>

#include "room.h"
#include "set.h"

/* Drivers do not say, so without a provider we assume mlx5's limit. */
#define DEFAULT_MAX_SETS	254

/* After this many failures, a set goes with the last values that it had. */
#define LAST_QUERY_TRIES	5

#define MIN_RETRY		(2UL * HZ)
#define MAX_RETRY		(30UL * HZ)

/* The set with the lowest id from @id on. */
struct rdmastat_set *rdmastat_set_from(struct rdmastat_sets *sets, unsigned long id)
{
	struct rb_node *node = sets->by_id.rb_node;
	struct rdmastat_set *set, *best = NULL;

	lockdep_assert_held(&sets->base->lock);

	while (node) {
		set = rb_entry(node, struct rdmastat_set, id_node);
		if (set->id >= id)
			best = set;
		node = set->id >= id ? node->rb_left : node->rb_right;
	}
	return best;
}

/* The set that a request names, if it is listed and the request may see it. */
struct rdmastat_set *rdmastat_set_find(const struct rdmastat_view *view, u32 id)
{
	struct rdmastat_set *set = rdmastat_set_from(view->sets, id);

	return set && set->id == id && rdmastat_set_visible(set, view) ? set : NULL;
}

struct rdmastat_set *rdmastat_set_of_counter(struct rdmastat_sets *sets,
					     const struct rdma_counter *counter)
{
	struct rdmastat_set *set = rdmastat_set_from(sets, counter->id);

	if (set && set->counter == counter)
		return set;

	/* The driver has taken the id of a set that is lost, or about to be. */
	list_for_each_entry(set, &sets->ports[counter->port].list, port_node)
		if (set->published && set->counter == counter)
			return set;
	return NULL;
}

unsigned int rdmastat_sets_max(const struct rdmastat_sets *sets)
{
	const struct rdmastat_provider_slot *provider = &sets->base->provider;

	lockdep_assert_held(&sets->base->lock);

	if (provider->ops && provider->ops->sets)
		return provider->attachment.max_sets;
	return DEFAULT_MAX_SETS;
}

/* Where sets have the port's counter @index, or -1. All but the driver's go by their names. */
int rdmastat_sets_index(const struct rdmastat_sets *sets, u32 port, unsigned int index)
{
	const struct rdmastat_layout *of_port = sets->ports[port].port->layout;
	const struct rdmastat_layout *layout = sets->ports[port].layout;
	const char *name = of_port->descs[index].name;
	unsigned int first, end;
	int found;

	if (!layout || !name)
		return -1;
	if (rdmastat_sets_in_hardware(sets) && index < of_port->num_driver)
		return index < layout->num_driver && !layout->slots[index].absent ? index : -1;

	/* Hardware goes on counting what a provider has added, though that has left. */
	first = layout->num_driver;
	end = rdmastat_sets_in_hardware(sets) ? layout->num_named : layout->num;
	found = rdmastat_find_name(layout->descs + first, end - first, name);
	return found < 0 ? -1 : first + found;
}

/* Add the totals of @set, which is about to leave its owner, to that one's history. */
void rdmastat_set_credit_owner(const struct rdmastat_set *set)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	unsigned int i;
	int index;

	if (set->key.usage == set->sets->usages->host)
		return;

	for (i = 0; i < of_port->layout->num_named; i++)
		rdmastat_set_usage(set)->history[i] += rdmastat_totals_get(&set->totals, i);
	for (i = 0; i < of_port->port->layout->num_named; i++) {
		index = rdmastat_sets_index(set->sets, set->key.port, i);
		if (index >= 0)
			of_port->shares[i].owned += rdmastat_totals_get(&set->totals, index);
	}
}

/* Add the @totals of a software set to what the port has counted, or take them back. */
void rdmastat_sets_count(struct rdmastat_sets *sets, u32 port, const struct rdmastat_totals *totals,
			 int sign)
{
	struct rdmastat_port_sets *of_port = &sets->ports[port];
	unsigned int i;
	int index;

	for (i = 0; i < of_port->port->layout->num; i++) {
		index = rdmastat_sets_index(sets, port, i);
		if (index >= 0)
			of_port->shares[i].counted += sign * rdmastat_totals_get(totals, index);
	}
}

static void move_to_history(struct rdmastat_set *set)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	unsigned int i;
	int index;

	rdmastat_set_credit_owner(set);
	if (!set->counter)
		rdmastat_sets_count(set->sets, set->key.port, &set->totals, 1);
	for (i = 0; set->counter && i < of_port->port->layout->num_named; i++) {
		index = rdmastat_sets_index(set->sets, set->key.port, i);
		if (index >= 0)
			of_port->history[i] += rdmastat_totals_get(&set->totals, index);
	}
	list_del(&set->port_node);
	list_del(&set->usage_node);
}

void rdmastat_sets_wake_waiters(struct rdmastat_sets *sets)
{
	/* Under the lock, so that a detach that has had the lock need cancel only once. */
	if (sets->usages->uncounted_qps && rdmastat_live(sets->base))
		queue_work(rdmastat_wq, sets->waiters);
}

void rdmastat_sets_next_round(struct rdmastat_sets *sets)
{
	lockdep_assert_held(&sets->base->lock);

	WRITE_ONCE(sets->round, sets->round + 1 ?: 1);
	sets->retry_at = 0;
	rdmastat_sets_wake_waiters(sets);
}

/*
 * The first bind of @set has failed. Nobody tells us when Ethernet or DEVX frees a set, so
 * a shortage is tried again. Other errors may be for good, or cost a command slot each time.
 */
void rdmastat_set_refused(struct rdmastat_set *set, unsigned int round, int err)
{
	struct rdmastat_sets *sets = set->sets;

	rdmastat_set_usage(set)->refused_in = round;
	if (sets->retry_at || (err != -ENOMEM && err != -EAGAIN))
		return;
	sets->retry_after = clamp(2 * sets->retry_after, MIN_RETRY, MAX_RETRY);
	sets->retry_at = jiffies + sets->retry_after ?: 1;
}

/* Frees the counter too, so one that is ib_core's must have been taken out. */
void rdmastat_set_free(struct rdmastat_set *set)
{
	if (set->counter)
		rdmastat_ibcounter_free(set->counter);
	rdmastat_totals_destroy(&set->totals);
	kfree(set->earlier);
	put_pid(set->creator);
	mutex_destroy(&set->driver_lock);
	kfree(set);
}

/*
 * Free a set that has no users and an idle query. Its totals move to the histories
 * before the lock is first dropped, so that no reader sees them twice or not at all.
 */
void rdmastat_set_release_unlocks(struct rdmastat_set *set)
{
	struct rdmastat_sets *sets = set->sets;
	struct mutex *lock = &sets->base->lock;

	lockdep_assert_held(lock);

	move_to_history(set);
	rdmastat_query_reset(&set->query);
	if (set->published && set->counter) {
		/* Until ib_core forgets it, its sysfs readers must find it ours. */
		mutex_unlock(lock);
		rdmastat_ibcounter_unpublish(set->counter);
		mutex_lock(lock);
	}
	if (set->published && !set->lost)
		rb_erase(&set->id_node, &sets->by_id);
	mutex_unlock(lock);

	sets->backend->destroy(set);

	mutex_lock(lock);
	sets->count--;
	if (set->published)
		rdmastat_sets_next_round(sets);
	rdmastat_usage_put_locked(sets->usages, set->key.usage);
	set->released = true;
	if (!set->retained_by)
		rdmastat_set_free(set);
}

/* Its last query has ended. */
static void retire_unlocks(struct rdmastat_set *set, int err)
{
	if (err && ++set->last_tries < LAST_QUERY_TRIES)
		return;
	if (set->counter && !rdmastat_ibcounter_put_if_last(set->counter))
		return;

	if (err)
		rdmastat_fault(set->sets->base, RDMASTAT_FAULT_COUNTS_LOST);
	rdmastat_set_release_unlocks(set);
}

int rdmastat_set_read_provider(struct rdmastat_set *set)
{
	const struct rdmastat_set_ops *ops = set->sets->ops;
	struct rdmastat_reading reading = { .last_at = set->query.succeeded_at };
	struct rdmastat_base *base = set->sets->base;
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	int filled;

	filled = ops->query(base->provider.attachment.priv, set->id, set->state, values);
	if (filled < 0)
		return filled;

	/* If a bind has lost the set meanwhile, the values may be another's. */
	mutex_lock(&set->driver_lock);
	mutex_lock(&base->lock);
	if (!set->lost)
		rdmastat_totals_store_family(&set->totals, rdmastat_set_port(set)->layout,
					     ops->family, values, filled, &reading);
	mutex_unlock(&base->lock);
	mutex_unlock(&set->driver_lock);
	return 0;
}

static void run_query(struct rdmastat_query *query)
{
	struct rdmastat_set *set = container_of(query, struct rdmastat_set, query);
	struct mutex *lock = &set->sets->base->lock;
	bool last, quiet;
	ktime_t began;
	int err;

	mutex_lock(lock);
	last = !set->users;
	quiet = !set->counter || rdmastat_ibcounter_only_ours(set->counter);
	if (!set->published) {
		/* Its first bind has failed, or it would not have been queued. */
		rdmastat_set_release_unlocks(set);
		mutex_unlock(lock);
		return;
	}
	mutex_unlock(lock);

	/* The packet path may still be adding to a software set. */
	if (last && !set->counter)
		cond_synchronize_rcu(set->unused_since);

	began = rdmastat_query_begin(query);
	err = READ_ONCE(set->lost) ? 0 : set->sets->backend->read(set);

	mutex_lock(lock);
	rdmastat_query_end(query, "set", began, err);
	if (!err) {
		set->unread = false;
		rdmastat_set_usage(set)->has_been_read = true;
		rdmastat_alarm_update(&set->alarm, &set->sets->base->bell,
				      rdmastat_set_port(set)->layout, &set->totals);
	}

	/* If a QP could still count during this query, the poll starts another. */
	if (!set->users && !last)
		rdmastat_query_start(query);
	else if (!set->users && quiet)
		retire_unlocks(set, err);
	mutex_unlock(lock);
}

void rdmastat_set_put(struct rdmastat_set *set)
{
	if (!set)
		return;

	lockdep_assert_held(&set->sets->base->lock);

	if (--set->users)
		return;
	set->open = false;
	set->unused_since = get_state_synchronize_rcu();
	rdmastat_query_start(&set->query);
}

static struct rdmastat_set *set_alloc(struct rdmastat_sets *sets,
				      const struct rdmastat_set_key *key,
				      const struct rdma_restrack_entry *res)
{
	struct rdmastat_set *set = kzalloc(sizeof(*set), GFP_NOIO);

	if (!set)
		return NULL;

	set->sets = sets;
	set->key = *key;
	set->users = 1;
	set->open = !key->grouping.manual;
	set->kernel = rdma_is_kernel_res(res);
	if (!set->kernel && res->task)
		set->creator = get_task_pid(res->task, PIDTYPE_PID);
	mutex_init(&set->driver_lock);
	rdmastat_query_init(&set->query, &sets->base->scheduler, run_query,
			    &sets->ports[key->port].stats);
	return set;
}

/* So that releasing a set cannot fail. The host has what no other owner does. */
static int alloc_history(struct rdmastat_set *set, const struct rdmastat_layout *layout)
{
	struct rdmastat_port_usage *usage = rdmastat_set_usage(set);

	if (usage->history || set->key.usage == set->sets->usages->host)
		return 0;

	usage->history = kcalloc(layout->capacity, sizeof(u64), GFP_NOIO);
	return usage->history ? 0 : -ENOMEM;
}

/* Give a new set its values and its place in the sums. */
static int set_link(struct rdmastat_set *set)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);

	lockdep_assert_held(&set->sets->base->lock);

	if (!of_port->layout)
		of_port->layout = rdmastat_layout_alloc(set->counter->stats, RDMASTAT_SET_SPARE);
	if (!of_port->layout || alloc_history(set, of_port->layout) ||
	    rdmastat_totals_init(&set->totals, of_port->layout))
		return -ENOMEM;
	if (set->counter)
		rdmastat_totals_seed(&set->totals, set->counter->stats);

	rdmastat_usage_get(set->key.usage);
	list_add_tail(&set->port_node, &of_port->list);
	list_add_tail(&set->usage_node, &rdmastat_set_usage(set)->sets);
	set->sets->count++;
	return 0;
}

static bool same_grouping(const struct rdmastat_grouping *a, const struct rdmastat_grouping *b)
{
	return a->manual == b->manual && a->mode.mask == b->mode.mask &&
	       a->mode.opcnt == b->mode.opcnt && a->qp_type == b->qp_type && a->pid == b->pid;
}

static enum rdmastat_need need_of(const struct rdmastat_sets *sets,
				  const struct rdmastat_set_key *key)
{
	if (key->grouping.manual || key->usage == sets->usages->host)
		return RDMASTAT_NEED_ADMIN;
	if (key->grouping.mode.mask)
		return RDMASTAT_NEED_GROUPING;
	return rdmastat_owner_is_job(&key->usage->owner) ? RDMASTAT_NEED_JOB : RDMASTAT_NEED_NETNS;
}

static bool has_room(const struct rdmastat_sets *sets, const struct rdmastat_set_key *key)
{
	enum rdmastat_need need = need_of(sets, key);

	/* As on stock, firmware has the last word on the administrator's. */
	return (need == RDMASTAT_NEED_ADMIN && sets->backend->hardware) ||
	       sets->count < rdmastat_room_for(need, rdmastat_sets_max(sets));
}

static struct rdmastat_set *find_open(const struct rdmastat_set_key *key)
{
	struct rdmastat_set *set;

	list_for_each_entry_reverse(set, &key->usage->ports[key->port].sets, usage_node)
		if (set->open && same_grouping(&set->key.grouping, &key->grouping))
			return set;
	return NULL;
}

/* Whether it is worth asking firmware about a QP that waits for the set of @key. */
bool rdmastat_set_available(struct rdmastat_sets *sets, const struct rdmastat_set_key *key)
{
	lockdep_assert_held(&sets->base->lock);

	return find_open(key) ||
	       (has_room(sets, key) && key->usage->ports[key->port].refused_in != sets->round);
}

/* An owner's total comes first: make a set of auto mode its own, if it has none. */
bool rdmastat_set_ungroup_one(struct rdmastat_port_usage *usage, const struct rdmastat_set *except)
{
	struct rdmastat_set *set, *newest = NULL;

	list_for_each_entry(set, &usage->sets, usage_node) {
		if (set->open && rdmastat_set_is_owners(set))
			return false;
		if (set->open && set->published && set != except)
			newest = set;
	}
	if (!newest)
		return false;

	newest->key.grouping = (struct rdmastat_grouping){};
	if (newest->counter)
		rdmastat_ibcounter_ungroup(newest->counter);
	return true;
}

/* With a reference; NULL if a new one is needed and there is room for it. */
static struct rdmastat_set *get_existing(struct rdmastat_sets *sets,
					 const struct rdmastat_set_key *key)
{
	struct rdmastat_set *set = rdmastat_set_get(find_open(key));

	return set || has_room(sets, key) ? set : ERR_PTR(-ENOSPC);
}

/* Get the set for @key, made for @parent if there is none. */
struct rdmastat_set *rdmastat_set_get_or_create(struct rdmastat_sets *sets,
						const struct rdmastat_set_key *key,
						const struct rdma_restrack_entry *parent)
{
	struct rdmastat_set *set, *new;
	int err;

	if (!sets->backend->hardware)
		lockdep_assert_held(&sets->base->provider.rwsem);

	mutex_lock(&sets->base->lock);
	set = get_existing(sets, key);
	mutex_unlock(&sets->base->lock);
	if (set)
		return set;

	new = set_alloc(sets, key, parent);
	if (!new)
		return ERR_PTR(-ENOMEM);

	err = sets->backend->create(new, parent);
	if (err) {
		rdmastat_set_free(new);
		return ERR_PTR(err);
	}

	mutex_lock(&sets->base->lock);
	set = get_existing(sets, key);
	if (!set) {
		err = set_link(new);
		set = err ? ERR_PTR(err) : new;
	}
	mutex_unlock(&sets->base->lock);
	if (set != new) {
		sets->backend->destroy(new);
		rdmastat_set_free(new);
	}
	return set;
}

static bool id_less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct rdmastat_set, id_node)->id <
	       rb_entry(b, struct rdmastat_set, id_node)->id;
}

/* A set has had its first bind. */
void rdmastat_set_publish(struct rdmastat_set *set)
{
	struct rdmastat_sets *sets = set->sets;

	lockdep_assert_held(&sets->base->lock);

	if (set->counter)
		set->id = set->counter->id;
	set->published = true;
	rb_add(&set->id_node, &sets->by_id, id_less);
	if (rdmastat_set_usage(set)->uncounted_qps)
		rdmastat_sets_wake_waiters(sets);
}

/*
 * The driver has freed the firmware's set, whose id may now go to another. The caller
 * has a reference, and holds @set->driver_lock if anyone else can reach the set.
 */
void rdmastat_set_lose(struct rdmastat_set *set)
{
	lockdep_assert_held(&set->sets->base->lock);

	rdmastat_fault(set->sets->base, RDMASTAT_FAULT_COUNTS_LOST);
	WRITE_ONCE(set->lost, true);
	rb_erase(&set->id_node, &set->sets->by_id);
	set->open = false;
}

/* Make a set, with a user, of a counter of ib_core's. The caller gives it its reference. */
struct rdmastat_set *rdmastat_set_adopt(struct rdmastat_sets *sets, struct rdmastat_usage *usage,
					struct rdma_counter *counter)
{
	struct rdmastat_set_key key = {
		.usage = usage,
		.port = counter->port,
		.grouping = rdmastat_ibcounter_grouping(counter),
	};
	struct rdmastat_set *set;

	/* ib_core groups by type across namespaces: the counts may be anyone's. */
	if (key.grouping.mode.mask == RDMA_COUNTER_MASK_QP_TYPE)
		key.usage = sets->usages->host;

	set = set_alloc(sets, &key, &counter->res);
	if (!set)
		return NULL;

	set->counter = counter;
	set->unread = true;
	set->has_optional = key.grouping.mode.opcnt;
	if (set_link(set)) {
		set->counter = NULL;
		rdmastat_set_free(set);
		return NULL;
	}
	rdmastat_set_publish(set);
	if (rdmastat_ibcounter_lost(counter))
		rdmastat_set_lose(set);
	return set;
}

/*
 * Another owner's QP joins @set, on which the caller has a reference. With @credit,
 * what the set has counted until now is known to be its owner's.
 */
void rdmastat_set_give_to_host(struct rdmastat_set *set, bool credit)
{
	struct rdmastat_usages *usages = set->sets->usages;

	if (set->key.usage == usages->host)
		return;

	if (credit)
		rdmastat_set_credit_owner(set);
	list_move_tail(&set->usage_node, &usages->host->ports[set->key.port].sets);
	set->open = false;
	rdmastat_usage_put_locked(usages, set->key.usage);
	set->key.usage = rdmastat_usage_get(usages->host);
}
