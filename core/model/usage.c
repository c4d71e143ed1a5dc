// SPDX-License-Identifier: GPL-2.0
/* What each owner has used of a device, while it lives and for a while after. */
#include <linux/slab.h>

#include "cgroup.h"
#include "usage.h"

#define MAX_RETIRED	1024

struct rdmastat_usage *rdmastat_usage_alloc(const struct rdmastat_base *base,
					    struct rdmastat_owner owner)
{
	struct rdmastat_usage *usage;
	u32 i;

	usage = kzalloc(struct_size(usage, ports, base->num_ports), GFP_NOIO);
	if (!usage)
		return NULL;

	usage->owner = owner;
	usage->started = ktime_get_real();
	usage->num_ports = base->num_ports;
	refcount_set(&usage->ref, 1);
	for (i = 0; i < base->num_ports; i++)
		INIT_LIST_HEAD(&usage->ports[i].sets);
	return usage;
}

static void usage_clear(struct rdmastat_usage *usage)
{
	u32 i;

	for (i = 0; i < usage->num_ports; i++) {
		kfree(usage->ports[i].history);
		usage->ports[i].history = NULL;
		usage->ports[i].missed_binds = 0;
		usage->ports[i].has_been_read = false;
	}
}

/* It is in no table or list. */
void rdmastat_usage_free(struct rdmastat_usage *usage)
{
	u32 i;

	if (usage->cgroup)
		cgroup_put(usage->cgroup);
	usage_clear(usage);
	for (i = 0; i < usage->num_ports; i++)
		kfree(usage->ports[i].failures);
	rdmastat_identity_put(usage->identity);
	kfree_rcu(usage, rcu);
}

static void unlist(struct rdmastat_usages *usages, const struct rdmastat_usage *usage)
{
	xa_erase(&usages->by_id[usage->owner.kind], usage->owner.id);
}

static void forget_retired(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	list_del(&usage->node);
	usages->num_retired--;
	unlist(usages, usage);
	rdmastat_usage_free(usage);
}

static void retire(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	usage->retired_at = usage->retired_at ?: ktime_get_boottime();
	list_add_tail(&usage->node, &usages->retired);
	if (++usages->num_retired > MAX_RETIRED)
		forget_retired(usages, list_first_entry(&usages->retired, typeof(*usage), node));
}

void rdmastat_usage_put(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	if (!usage || !refcount_dec_and_mutex_lock(&usage->ref, &usages->base->lock))
		return;

	retire(usages, usage);
	mutex_unlock(&usages->base->lock);
}

void rdmastat_usage_put_locked(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	lockdep_assert_held(&usages->base->lock);

	if (refcount_dec_and_test(&usage->ref))
		retire(usages, usage);
}

static void mark_exited(struct rdmastat_usage *usage)
{
	usage->ended = ktime_get_real();
	usage->owner.exited = true;
	if (usage->cgroup)
		cgroup_put(usage->cgroup);
	usage->cgroup = NULL;
}

/* Its owner has exited. */
void rdmastat_usage_end(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	mark_exited(usage);
	rdmastat_usage_put_locked(usages, usage);
}

/* Takes no reference. NULL if the namespace has never used the device, or is the host. */
struct rdmastat_usage *rdmastat_usage_find(struct rdmastat_usages *usages, const struct net *net)
{
	struct rdmastat_usage *usage;

	lockdep_assert_held(&usages->base->lock);

	usage = xa_load(&usages->by_id[RDMASTAT_OWNER_NETNS], net->net_cookie);
	return usage && !usage->owner.exited ? usage : NULL;
}

void rdmastat_usages_netns_exited(struct rdmastat_usages *usages, const struct net *net)
{
	struct rdmastat_usage *usage;

	mutex_lock(&usages->base->lock);
	usage = rdmastat_usage_find(usages, net);
	if (usage)
		rdmastat_usage_end(usages, usage);
	mutex_unlock(&usages->base->lock);
}

/* A module is not told when a cgroup is removed. */
void rdmastat_usages_reap(struct rdmastat_usages *usages)
{
	struct rdmastat_usage *usage;
	unsigned long id;

	lockdep_assert_held(&usages->base->lock);

	xa_for_each(&usages->by_id[RDMASTAT_OWNER_CGROUP], id, usage)
		if (usage->cgroup && rdmastat_cgroup_removed(usage->cgroup))
			rdmastat_usage_end(usages, usage);
}

/* Take one that has ended off the record. Its counts stay in the port's, and not the host's. */
int rdmastat_usages_forget(struct rdmastat_usages *usages, const struct rdmastat_owner *owner)
{
	struct rdmastat_usage *usage;

	rdmastat_usages_reap(usages);
	usage = rdmastat_usage_of_owner(usages, owner);
	if (!usage)
		return -ENOENT;
	if (!rdmastat_usage_retired(usage) || usage->whole_port)
		return -EBUSY;

	forget_retired(usages, usage);
	return 0;
}

/* The creator may have been moved out of a cgroup that has ended since. */
static struct rdmastat_usage *get_existing(struct rdmastat_usages *usages,
					   const struct rdmastat_owner *owner)
{
	struct rdmastat_usage *usage;

	rcu_read_lock();
	usage = rdmastat_usage_of_owner(usages, owner);
	if (usage && !refcount_inc_not_zero(&usage->ref))
		usage = rdmastat_usage_get(usages->host);
	rcu_read_unlock();
	return usage;
}

/* On success, it has taken the creator's reference on the cgroup. */
static struct rdmastat_usage *create(struct rdmastat_usages *usages,
				     struct rdmastat_creator *creator)
{
	struct rdmastat_usage *usage = rdmastat_usage_alloc(usages->base, creator->owner);
	struct xarray *table = &usages->by_id[creator->owner.kind];
	int err = -ENOMEM;

	if (!usage)
		return NULL;

	rdmastat_usage_get(usage);
	usage->cgroup = creator->cgroup;
	usage->identity = rdmastat_creator_identify(creator);
	if (usage->identity)
		err = xa_insert(table, usage->owner.id, usage, GFP_NOIO);
	if (!err) {
		creator->cgroup = NULL;
		return usage;
	}

	usage->cgroup = NULL;
	rdmastat_usage_free(usage);
	return get_existing(usages, &creator->owner);
}

static struct rdmastat_usage *get_host(struct rdmastat_usages *usages,
				       const struct rdmastat_creator *creator)
{
	struct rdmastat_usage *host = usages->host;
	struct rdmastat_identity *identity;

	if (host->owner.kind == RDMASTAT_OWNER_NETNS && creator->task &&
	    !READ_ONCE(host->identity)) {
		identity = rdmastat_creator_identify(creator);
		if (cmpxchg(&host->identity, NULL, identity))
			rdmastat_identity_put(identity);
	}
	return rdmastat_usage_get(host);
}

static struct rdmastat_usage *usage_of(struct rdmastat_usages *usages,
				       struct rdmastat_creator creator)
{
	struct rdmastat_usage *usage;

	if (rdmastat_same_owner(&creator.owner, &usages->host->owner))
		usage = get_host(usages, &creator);
	else
		usage = get_existing(usages, &creator.owner) ?: create(usages, &creator);
	rdmastat_creator_put(&creator);
	return usage;
}

struct rdmastat_usage *rdmastat_usage_of_task(struct rdmastat_usages *usages,
					      struct task_struct *task)
{
	const struct net *host = rdmastat_host_of(usages->base->ibdev);

	return usage_of(usages, rdmastat_creator_of_task(host, task));
}

struct rdmastat_usage *rdmastat_usage_of_res(struct rdmastat_usages *usages,
					     const struct rdma_restrack_entry *res)
{
	if (!rdma_is_kernel_res(res))
		return rdmastat_usage_of_task(usages, res->task);
	return usage_of(usages, rdmastat_creator_of_module(usages->base->ibdev, res->kern_name));
}

int rdmastat_usages_init(struct rdmastat_usages *usages, struct rdmastat_base *base)
{
	unsigned int kind;

	usages->base = base;
	INIT_LIST_HEAD(&usages->retired);
	for (kind = 0; kind <= RDMASTAT_OWNER_MAX; kind++)
		xa_init(&usages->by_id[kind]);
	usages->host = rdmastat_usage_alloc(base,
					    rdmastat_owner_of_net(rdmastat_host_of(base->ibdev)));
	if (!usages->host)
		return -ENOMEM;

	usages->host->whole_port = true;
	return 0;
}

/* Forget what sets have counted, because the layout that gave it meaning has gone. */
static void clear_all(struct rdmastat_usages *usages)
{
	struct rdmastat_usage *usage;
	unsigned int kind;
	unsigned long id;

	lockdep_assert_held(&usages->base->lock);

	rdmastat_for_each_usage(usage, usages, kind, id) {
		if (usage->whole_port)
			continue;
		if (rdmastat_usage_retired(usage))
			forget_retired(usages, usage);
		else
			usage_clear(usage);
	}
}

static u64 *translate(const u64 *history, const struct rdmastat_layout *from,
		      const struct rdmastat_layout *to)
{
	u64 *new = kcalloc(to->capacity, sizeof(u64), GFP_NOIO);
	unsigned int i;
	int index;

	for (i = 0; new && i < to->num; i++) {
		index = rdmastat_find_name(from->descs, from->num_named, to->descs[i].name);
		new[i] = index < 0 ? 0 : history[index];
	}
	return new;
}

/* The sets of @port have another layout from now on. There are none at present. */
void rdmastat_usages_translate(struct rdmastat_usages *usages, u32 port,
			       const struct rdmastat_layout *from, const struct rdmastat_layout *to)
{
	unsigned int i, kind, shared = 0, unmoved = 0;
	struct rdmastat_usage *usage;
	unsigned long id;
	u64 *old;
	int index;

	for (i = 0; i < to->num; i++) {
		index = rdmastat_find_name(from->descs, from->num_named, to->descs[i].name);
		shared += index >= 0;
		unmoved += index == i;
	}
	if (!shared)
		clear_all(usages);
	if (!shared || unmoved == to->num)
		return;

	rdmastat_for_each_usage(usage, usages, kind, id) {
		old = usage->ports[port].history;
		if (usage->whole_port || !old)
			continue;

		usage->ports[port].history = translate(old, from, to);
		kfree(old);
		if (!usage->ports[port].history) {
			usages->owner_unknown = true;
			rdmastat_fault(usages->base, RDMASTAT_FAULT_NO_MEMORY);
		}
	}
}

/*
 * Move every usage to @list, the retired first and the host's last. Nobody else can
 * reach the device any more, so only jobs live on: nobody would hear a namespace exit.
 */
void rdmastat_usages_take(struct rdmastat_usages *usages, struct list_head *list)
{
	struct rdmastat_usage *usage;
	unsigned int kind;
	unsigned long id;

	list_splice_tail_init(&usages->retired, list);
	usages->num_retired = 0;
	rdmastat_for_each_usage(usage, usages, kind, id) {
		unlist(usages, usage);
		if (!rdmastat_usage_retired(usage))
			list_add_tail(&usage->node, list);
	}
	if (usages->host)
		list_add_tail(&usages->host->node, list);
	usages->host = NULL;

	list_for_each_entry(usage, list, node) {
		if (!usage->owner.exited && !rdmastat_owner_is_job(&usage->owner))
			mark_exited(usage);
		refcount_set(&usage->ref, !usage->owner.exited);
	}
}

/* Take in a usage, or free it and return false. Nobody else can reach the device yet. */
bool rdmastat_usages_insert(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	struct xarray *table = &usages->by_id[usage->owner.kind];
	struct rdmastat_usage *older = xa_load(table, usage->owner.id);

	/* A namespace had used the device before it got all of it. Both have ended. */
	if (older)
		forget_retired(usages, older);

	if (xa_insert(table, usage->owner.id, usage, GFP_KERNEL)) {
		rdmastat_usage_free(usage);
		return false;
	}
	if (rdmastat_usage_retired(usage))
		retire(usages, usage);
	return true;
}

void rdmastat_usages_destroy(struct rdmastat_usages *usages)
{
	struct rdmastat_usage *usage, *next;
	LIST_HEAD(all);

	rdmastat_usages_take(usages, &all);
	list_for_each_entry_safe(usage, next, &all, node)
		rdmastat_usage_free(usage);
}
