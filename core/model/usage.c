// SPDX-License-Identifier: GPL-2.0
/* What each owner has used of a device. */
#include <linux/slab.h>

#include "usage.h"

static struct rdmastat_usage *usage_alloc(const struct rdmastat_base *base,
					  struct rdmastat_owner owner)
{
	struct rdmastat_usage *usage;
	u32 i;

	usage = kzalloc(struct_size(usage, ports, base->num_ports), GFP_KERNEL);
	if (!usage)
		return NULL;

	usage->owner = owner;
	refcount_set(&usage->ref, 1);
	for (i = 0; i < base->num_ports; i++)
		INIT_LIST_HEAD(&usage->ports[i].sets);
	return usage;
}

static void usage_clear(const struct rdmastat_base *base, struct rdmastat_usage *usage)
{
	u32 i;

	for (i = 0; i < base->num_ports; i++) {
		kfree(usage->ports[i].history);
		usage->ports[i].history = NULL;
		usage->ports[i].missed_binds = 0;
		usage->ports[i].has_been_read = false;
	}
}

static void usage_free(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	xa_erase(&usages->by_cookie, usage->owner.cookie);
	usage_clear(usages->base, usage);
	kfree(usage);
}

void rdmastat_usage_put(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	if (!usage || !refcount_dec_and_mutex_lock(&usage->ref, &usages->base->lock))
		return;

	usage_free(usages, usage);
	mutex_unlock(&usages->base->lock);
}

void rdmastat_usage_put_locked(struct rdmastat_usages *usages, struct rdmastat_usage *usage)
{
	lockdep_assert_held(&usages->base->lock);

	if (refcount_dec_and_test(&usage->ref))
		usage_free(usages, usage);
}

/* Takes no reference. NULL if the namespace has never used the device, or is the host. */
struct rdmastat_usage *rdmastat_usage_find(struct rdmastat_usages *usages, const struct net *net)
{
	lockdep_assert_held(&usages->base->lock);

	return xa_load(&usages->by_cookie, net->net_cookie);
}

/* While @owner cannot exit, its usage cannot go. */
static struct rdmastat_usage *find_or_create(struct rdmastat_usages *usages,
					     struct rdmastat_owner owner)
{
	struct rdmastat_usage *new, *old = xa_load(&usages->by_cookie, owner.cookie);

	if (old)
		return old;

	new = usage_alloc(usages->base, owner);
	if (!new)
		return NULL;

	old = xa_cmpxchg(&usages->by_cookie, owner.cookie, NULL, new, GFP_KERNEL);
	if (!old)
		return new;

	kfree(new);
	return xa_is_err(old) ? NULL : old;
}

/* With a reference, or NULL for lack of memory. Takes no mutex. */
struct rdmastat_usage *rdmastat_usage_of_task(struct rdmastat_usages *usages,
					      struct task_struct *task)
{
	struct rdmastat_usage *usage;
	struct rdmastat_owner owner;
	struct net *net;

	net = rdmastat_owner_of_task(usages->base->ibdev, task, &owner);
	if (!net)
		return rdmastat_usage_get(usages->host);

	usage = rdmastat_usage_get(find_or_create(usages, owner));
	put_net(net);
	return usage;
}

int rdmastat_usages_init(struct rdmastat_usages *usages, struct rdmastat_base *base)
{
	const struct net *host = read_pnet(&base->ibdev->coredev.rdma_net);

	usages->base = base;
	xa_init(&usages->by_cookie);
	usages->host = usage_alloc(base, rdmastat_owner_of_net(host));
	return usages->host ? 0 : -ENOMEM;
}

/* Forget all totals, because the layout that gave them meaning is going. */
void rdmastat_usages_clear(struct rdmastat_usages *usages)
{
	struct rdmastat_usage *usage;
	unsigned long cookie;

	lockdep_assert_held(&usages->base->lock);

	xa_for_each(&usages->by_cookie, cookie, usage)
		usage_clear(usages->base, usage);
	usage_clear(usages->base, usages->host);
}

void rdmastat_usages_destroy(struct rdmastat_usages *usages)
{
	struct rdmastat_usage *usage;
	unsigned long cookie;

	xa_for_each(&usages->by_cookie, cookie, usage)
		usage_free(usages, usage);
	usage_free(usages, usages->host);
	xa_destroy(&usages->by_cookie);
}
