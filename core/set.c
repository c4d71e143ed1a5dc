// SPDX-License-Identifier: GPL-2.0
/* The life of a set. Unless noted, callers hold dev->lock. */
#include <linux/jhash.h>
#include <linux/slab.h>

#include "attach/counter.h"
#include "set.h"

/* What hw/generic assumes, since drivers do not say: mlx5's limit. */
#define DEFAULT_MAX_SETS	254

static unsigned int reserved_sets = 16;
module_param(reserved_sets, uint, 0644);
MODULE_PARM_DESC(reserved_sets,
		 "Sets on each device that other namespaces cannot use up (default: 16)");

static u32 key_hash(const struct rdmastat_set_key *key)
{
	return jhash_3words(key->account->cookie, key->port->num << 8 | key->qp_type,
			    key->pid, 0);
}

static struct rdmastat_set *find_keyed(const struct rdmastat_set_key *key)
{
	struct rdmastat_set *set;

	if (key->manual)
		return NULL;

	hash_for_each_possible(key->port->dev->keyed_sets, set, key_node, key_hash(key))
		if (set->key.account == key->account && set->key.port == key->port &&
		    set->key.mode.mask == key->mode.mask &&
		    set->key.mode.opcnt == key->mode.opcnt &&
		    set->key.qp_type == key->qp_type && set->key.pid == key->pid)
			return set;
	return NULL;
}

/* The set with the lowest id from @id on. */
struct rdmastat_set *rdmastat_set_from(struct rdmastat_device *dev, u32 id)
{
	struct rdmastat_set *set, *best = NULL;
	struct rb_node *node = dev->sets.rb_node;

	lockdep_assert_held(&dev->lock);

	while (node) {
		set = rb_entry(node, struct rdmastat_set, id_node);
		if (set->id >= id)
			best = set;
		node = set->id >= id ? node->rb_left : node->rb_right;
	}
	return best;
}

struct rdmastat_set *rdmastat_set_find_listed(struct rdmastat_device *dev, u32 id)
{
	struct rdmastat_set *set = rdmastat_set_from(dev, id);

	return set && set->id == id && rdmastat_set_listed(set) ? set : NULL;
}

struct rdmastat_set *rdmastat_set_of_counter(struct rdmastat_device *dev,
					     const struct rdma_counter *counter)
{
	struct rdmastat_set *set = rdmastat_set_from(dev, counter->id);

	if (set && set->counter == counter)
		return set;

	/* The driver has taken the id of a set that is lost, or about to be. */
	list_for_each_entry(set, &dev->ports[counter->port].sets, port_node)
		if (set->born && set->counter == counter)
			return set;
	return NULL;
}

unsigned int rdmastat_sets_max(const struct rdmastat_device *dev)
{
	return dev->provider && dev->provider->sets ? dev->attachment.max_sets : DEFAULT_MAX_SETS;
}

static bool has_room(const struct rdmastat_set_key *key)
{
	const struct rdmastat_device *dev = key->port->dev;
	u64 max = rdmastat_sets_max(dev), used = dev->num_sets;

	/* Any user may be able to make namespaces. */
	if (!key->manual && key->account != dev->host)
		return used + READ_ONCE(reserved_sets) < max;
	return dev->sets_kind == RDMASTAT_SETS_HARDWARE || used < max;
}

static struct rdmastat_set *set_alloc(const struct rdmastat_set_key *key,
				      const struct rdma_restrack_entry *res)
{
	struct rdmastat_set *set = kzalloc(sizeof(*set), GFP_KERNEL);

	if (!set)
		return NULL;

	set->key = *key;
	set->users = 1;
	set->kernel = rdma_is_kernel_res(res);
	if (!set->kernel && res->task)
		set->owner = get_task_pid(res->task, PIDTYPE_PID);
	mutex_init(&set->driver_lock);
	INIT_LIST_HEAD(&set->retained_node);
	rdmastat_source_init(&set->source, rdmastat_set_work, &key->port->set_effort);
	return set;
}

/* Frees the counter too, so one that is ib_core's must have been taken out. */
void rdmastat_set_free(struct rdmastat_set *set)
{
	if (set->counter)
		rdmastat_counter_free(set->counter);
	rdmastat_tally_destroy(&set->tally);
	put_pid(set->owner);
	mutex_destroy(&set->driver_lock);
	kfree(set);
}

/* The share of @account, ready to take a set. NULL for lack of memory. */
static struct rdmastat_share *open_share(struct rdmastat_account *account,
					 const struct rdmastat_port *port)
{
	struct rdmastat_share *share = &account->shares[port->num];

	if (!share->history)
		share->history = kcalloc(port->set_layout->num, sizeof(u64), GFP_KERNEL);
	return share->history ? share : NULL;
}

/* Give a new set its values and its place in the totals. */
static int set_link(struct rdmastat_set *set)
{
	struct rdmastat_port *port = set->key.port;
	struct rdmastat_share *share;

	lockdep_assert_held(&port->dev->lock);

	if (!port->set_layout)
		port->set_layout = rdmastat_layout_alloc(set->counter->stats, 0);
	if (!port->set_layout)
		return -ENOMEM;

	share = open_share(set->key.account, port);
	if (!share || rdmastat_tally_init(&set->tally, port->set_layout))
		return -ENOMEM;
	if (set->counter)
		rdmastat_tally_seed(&set->tally, set->counter->stats);

	rdmastat_account_get(set->key.account);
	list_add_tail(&set->port_node, &port->sets);
	list_add_tail(&set->share_node, &share->sets);
	if (!set->key.manual)
		hash_add(port->dev->keyed_sets, &set->key_node, key_hash(&set->key));
	port->dev->num_sets++;
	return 0;
}

/* Make what does the counting. Neither kind talks to firmware for that. */
static int backing_create(struct rdmastat_set *set, struct ib_qp *qp)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	void *state;
	int id;

	if (dev->sets_kind == RDMASTAT_SETS_HARDWARE) {
		set->counter = rdmastat_counter_alloc(&set->key, qp);
		return set->counter ? 0 : -ENOMEM;
	}

	id = ida_alloc_min(&dev->set_ids, 1, GFP_KERNEL);
	if (id < 0)
		return id;

	state = dev->provider->sets->create(dev->attachment.priv);
	if (IS_ERR(state)) {
		ida_free(&dev->set_ids, id);
		return PTR_ERR(state);
	}
	set->id = id;
	set->state = state;
	return 0;
}

static void backing_destroy(struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);

	if (set->counter) {
		rdmastat_counter_destroy(set->counter);
	} else {
		dev->provider->sets->destroy(dev->attachment.priv, set->state);
		ida_free(&dev->set_ids, set->id);
	}
}

/* With a reference; NULL if a new one is needed and there is room for it. */
static struct rdmastat_set *get_existing(const struct rdmastat_set_key *key)
{
	return rdmastat_set_get(find_keyed(key)) ?:
	       has_room(key) ? NULL : ERR_PTR(-ENOSPC);
}

/*
 * Get the set for @key, made for @qp if there is none. Called with
 * dev->binding_rwsem held, and without dev->lock.
 */
struct rdmastat_set *rdmastat_set_obtain(const struct rdmastat_set_key *key,
					 struct ib_qp *qp)
{
	struct rdmastat_device *dev = key->port->dev;
	struct rdmastat_set *set, *new;
	int err;

	mutex_lock(&dev->lock);
	set = get_existing(key);
	mutex_unlock(&dev->lock);
	if (set)
		return set;

	new = set_alloc(key, &qp->res);
	if (!new)
		return ERR_PTR(-ENOMEM);

	err = backing_create(new, qp);
	if (err) {
		rdmastat_set_free(new);
		return ERR_PTR(err);
	}

	mutex_lock(&dev->lock);
	set = get_existing(key) ?: ERR_PTR(set_link(new)) ?: new;
	mutex_unlock(&dev->lock);
	if (set != new) {
		backing_destroy(new);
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
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	const struct rdmastat_account *account = set->key.account;

	lockdep_assert_held(&dev->lock);

	if (set->counter)
		set->id = set->counter->id;
	set->born = true;
	rb_add(&set->id_node, &dev->sets, id_less);

	/* UCX remembers the id of a set whose only QP it has destroyed. */
	set->kept = rdmastat_key_is_netns(&set->key) && account != dev->host &&
		    !account->gone;
	if (set->kept)
		rdmastat_set_get(set);
}

/* Make a set, with a reference, of a counter of ib_core's that has a QP. */
struct rdmastat_set *rdmastat_set_adopt(struct rdmastat_port *port,
					struct rdmastat_account *account,
					struct rdma_counter *counter)
{
	struct rdmastat_set_key key = { .account = account, .port = port };
	struct rdmastat_set *set;

	rdmastat_counter_describe(counter, &key);
	/* ib_core groups by type across namespaces: the counts may be anyone's. */
	if (key.mode.mask == RDMA_COUNTER_MASK_QP_TYPE)
		key.account = port->dev->host;

	set = set_alloc(&key, &counter->res);
	if (!set)
		return NULL;

	set->counter = counter;
	set->unread = true;
	set->steered = key.mode.opcnt;
	if (set_link(set)) {
		set->counter = NULL;
		rdmastat_set_free(set);
		return NULL;
	}
	rdmastat_counter_get(counter);
	rdmastat_set_publish(set);
	if (rdmastat_counter_lost(counter))
		rdmastat_set_lose(set);
	return set;
}

static void stop_keeping(struct rdmastat_set *set)
{
	if (set->kept) {
		set->kept = false;
		rdmastat_set_put(set);
	}
}

/* ib_core has mixed namespaces in @set, on which the caller has a reference. */
int rdmastat_set_give_to_host(struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);
	struct rdmastat_share *share = open_share(dev->host, set->key.port);

	if (!share)
		return -ENOMEM;
	if (set->key.account == dev->host)
		return 0;

	list_move_tail(&set->share_node, &share->sets);
	hash_del(&set->key_node);
	rdmastat_account_put(dev, set->key.account);
	set->key.account = rdmastat_account_get(dev->host);
	stop_keeping(set);
	return 0;
}

/*
 * The driver has freed the firmware's set, whose id may now go to another. The caller
 * has a reference, and holds @set->driver_lock if anyone else can reach the set.
 */
void rdmastat_set_lose(struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);

	lockdep_assert_held(&dev->lock);

	rdmastat_device_fault(dev, RDMASTAT_FAULT_COUNTS_LOST);
	WRITE_ONCE(set->lost, true);
	rb_erase(&set->id_node, &dev->sets);
	hash_del(&set->key_node);
	stop_keeping(set);
}

void rdmastat_set_put(struct rdmastat_set *set)
{
	if (!set)
		return;

	lockdep_assert_held(&rdmastat_set_dev(set)->lock);

	if (--set->users)
		return;
	hash_del(&set->key_node);
	set->unused_since = get_state_synchronize_rcu();
	rdmastat_source_kick(rdmastat_set_dev(set), &set->source);
}

/* The namespace has exited: its own sets go with their last QPs. */
void rdmastat_sets_abandon(struct rdmastat_device *dev,
			   struct rdmastat_account *account)
{
	struct rdmastat_set *set;
	u32 i;

	for (i = 0; i < dev->num_ports; i++)
		list_for_each_entry(set, &account->shares[i].sets, share_node)
			stop_keeping(set);
}

static void move_to_history(struct rdmastat_set *set)
{
	struct rdmastat_port *port = set->key.port;
	struct rdmastat_share *share = &set->key.account->shares[port->num];
	unsigned int i;

	for (i = 0; i < port->set_layout->num; i++) {
		u64 total = rdmastat_tally_total(&set->tally, i);

		share->history[i] += total;
		if (set->counter && i < port->layout->num_driver)
			port->history[i] += total;
	}
	list_del(&set->port_node);
	list_del(&set->share_node);
}

/*
 * Free a set that has no users and an idle source. Its totals move to the
 * histories before dev->lock is first dropped, so that no reader sees them twice
 * or not at all.
 */
void rdmastat_set_release(struct rdmastat_set *set)
{
	struct rdmastat_device *dev = rdmastat_set_dev(set);

	lockdep_assert_held(&dev->lock);

	move_to_history(set);
	rdmastat_source_reset(&set->source);
	if (set->born && set->counter) {
		/* Until ib_core forgets it, its sysfs readers must find it ours. */
		mutex_unlock(&dev->lock);
		rdmastat_counter_unpublish(set->counter);
		mutex_lock(&dev->lock);
	}
	if (set->born && !set->lost)
		rb_erase(&set->id_node, &dev->sets);
	mutex_unlock(&dev->lock);

	backing_destroy(set);

	mutex_lock(&dev->lock);
	dev->num_sets--;
	rdmastat_account_put(dev, set->key.account);
	set->released = true;
	if (list_empty(&set->retained_node))
		rdmastat_set_free(set);
}

/* Leave the hardware sets to ib_core. Nobody else can reach @dev any more. */
void rdmastat_sets_destroy(struct rdmastat_device *dev)
{
	struct rdmastat_set *set, *next;
	struct rdmastat_port *port;

	rdmastat_for_each_port(port, dev) {
		list_for_each_entry_safe(set, next, &port->sets, port_node) {
			if (set->born) {
				rdmastat_counter_give_back(port, set->counter);
				set->counter = NULL;
			} else {
				backing_destroy(set);
			}
			rdmastat_set_free(set);
		}
	}
}
