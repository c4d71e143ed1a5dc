// SPDX-License-Identifier: GPL-2.0
/* Keeping a device's last failures, so that a storm of one owner's pushes out only its own. */
#include <linux/slab.h>

#include "failure.h"

#define MAX_FAILURES	4096

/* The failures of one owner, oldest first. It goes with the last. */
struct owned {
	struct rdmastat_owner owner;
	struct list_head failures;
	unsigned int count;
	struct list_head node;
};

struct rdmastat_failures *rdmastat_failures_alloc(void)
{
	struct rdmastat_failures *failures = kzalloc(sizeof(*failures), GFP_KERNEL);

	if (!failures)
		return NULL;

	xa_init(&failures->by_serial);
	INIT_LIST_HEAD(&failures->owners);
	return failures;
}

static struct rdmastat_failure *oldest_of(const struct owned *owned)
{
	return list_first_entry(&owned->failures, struct rdmastat_failure, node);
}

static void drop_oldest(struct rdmastat_failures *failures, struct owned *owned)
{
	struct rdmastat_failure *failure = oldest_of(owned);

	xa_erase(&failures->by_serial, failure->serial);
	list_del(&failure->node);
	rdmastat_identity_put(failure->identity);
	put_pid(failure->connection.pid);
	kfree(failure);

	failures->count--;
	if (!--owned->count) {
		list_del(&owned->node);
		kfree(owned);
	}
}

void rdmastat_failures_free(struct rdmastat_failures *failures)
{
	if (!failures)
		return;

	while (failures->count)
		drop_oldest(failures, list_first_entry(&failures->owners, struct owned, node));
	xa_destroy(&failures->by_serial);
	kfree(failures);
}

static struct owned *find(const struct rdmastat_failures *failures,
			  const struct rdmastat_owner *owner)
{
	struct owned *owned;

	list_for_each_entry(owned, &failures->owners, node)
		if (rdmastat_same_owner(&owned->owner, owner))
			return owned;
	return NULL;
}

/* The owner that has most, and of several such the one with the oldest. */
static struct owned *largest(const struct rdmastat_failures *failures)
{
	struct owned *owned, *best = NULL;

	list_for_each_entry(owned, &failures->owners, node)
		if (!best || owned->count > best->count ||
		    (owned->count == best->count &&
		     oldest_of(owned)->serial < oldest_of(best)->serial))
			best = owned;
	return best;
}

static bool insert(struct rdmastat_failures *failures, struct rdmastat_failure *failure)
{
	struct owned *owned = find(failures, &failure->owner);

	if (xa_insert(&failures->by_serial, failure->serial, failure, GFP_NOIO))
		return false;

	if (!owned) {
		owned = kzalloc(sizeof(*owned), GFP_NOIO);
		if (!owned) {
			xa_erase(&failures->by_serial, failure->serial);
			return false;
		}
		owned->owner = failure->owner;
		INIT_LIST_HEAD(&owned->failures);
		list_add(&owned->node, &failures->owners);
	}
	list_add_tail(&failure->node, &owned->failures);
	owned->count++;
	failures->count++;
	return true;
}

static void count_drop(struct rdmastat_failures *failures, struct rdmastat_usages *usages,
		       const struct rdmastat_owner *owner)
{
	struct rdmastat_usage *usage = usages->host;

	if (!rdmastat_same_owner(owner, &usage->owner))
		usage = rdmastat_usage_of_owner(usages, owner);
	if (usage)
		usage->dropped_failures++;
	failures->dropped++;
}

/* Keep a copy of @failure, with references of its own. Returns false for lack of memory. */
bool rdmastat_failures_add(struct rdmastat_failures *failures,
			   const struct rdmastat_failure *failure, struct rdmastat_usages *usages)
{
	size_t size = strlen(failure->rose) + 1;
	struct rdmastat_failure *copy = kmalloc(sizeof(*copy) + size, GFP_NOIO);
	struct owned *owned;

	if (copy) {
		*copy = *failure;
		copy->rose = memcpy(copy + 1, failure->rose, size);
	}
	if (!copy || !insert(failures, copy)) {
		kfree(copy);
		count_drop(failures, usages, &failure->owner);
		return false;
	}

	get_pid(copy->connection.pid);
	if (copy->identity)
		refcount_inc(&copy->identity->ref);
	if (failures->count > MAX_FAILURES) {
		owned = largest(failures);
		count_drop(failures, usages, &owned->owner);
		drop_oldest(failures, owned);
	}
	return true;
}

void rdmastat_failures_forget(struct rdmastat_failures *failures,
			      const struct rdmastat_owner *owner)
{
	struct owned *owned;

	while ((owned = find(failures, owner)))
		drop_oldest(failures, owned);
}
