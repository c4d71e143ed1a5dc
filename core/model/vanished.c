// SPDX-License-Identifier: GPL-2.0
/*
 * The devices that have gone, with their totals. A reset, a reload or a rebind removes a
 * function's RDMA device and then makes a new one, unless something has gone wrong.
 */
#include <linux/slab.h>

#include "../ib/keep.h"
#include "vanished.h"

#define MAX_VANISHED	256

struct vanished {
	struct list_head node;
	struct rdmastat_absentee absentee;
	__be64 node_guid;
	__be64 sys_image_guid;
	u32 num_ports;
	struct list_head records;
};

/* The oldest is first. */
static LIST_HEAD(devices);
static unsigned int count;
static DEFINE_MUTEX(lock);

static void forget(struct vanished *gone)
{
	lockdep_assert_held(&lock);

	list_del(&gone->node);
	count--;
	rdmastat_keep_discard(&gone->records);
	kfree(gone);
}

/* Empties @records. @ibdev has a function. */
void rdmastat_vanished_add(const struct ib_device *ibdev, struct list_head *records)
{
	struct vanished *gone = kzalloc(sizeof(*gone), GFP_KERNEL);
	struct rdmastat_absentee *absentee;

	if (!gone) {
		dev_warn(&ibdev->dev, "rdmastat: no memory, so its totals end with it\n");
		rdmastat_keep_discard(records);
		return;
	}

	absentee = &gone->absentee;
	absentee->index = ibdev->index;
	strscpy(absentee->name, dev_name(&ibdev->dev), sizeof(absentee->name));
	strscpy(absentee->function, rdmastat_function_of(ibdev), sizeof(absentee->function));
	absentee->driver_id = ibdev->ops.driver_id;
	absentee->date = ktime_get_real();
	gone->node_guid = ibdev->node_guid;
	gone->sys_image_guid = ibdev->attrs.sys_image_guid;
	gone->num_ports = ibdev->phys_port_cnt;
	INIT_LIST_HEAD(&gone->records);
	list_splice_init(records, &gone->records);

	mutex_lock(&lock);
	list_add_tail(&gone->node, &devices);
	if (++count > MAX_VANISHED)
		forget(list_first_entry(&devices, struct vanished, node));
	mutex_unlock(&lock);
}

static bool same_function(const struct vanished *gone, const struct ib_device *ibdev)
{
	return gone->absentee.driver_id == ibdev->ops.driver_id &&
	       !strcmp(gone->absentee.function, rdmastat_function_of(ibdev) ?: "");
}

/* The latest. A function may have two devices, and another GUID is another adapter or tenant. */
static struct vanished *find_former_self(const struct ib_device *ibdev)
{
	struct vanished *gone;

	list_for_each_entry_reverse(gone, &devices, node)
		if (same_function(gone, ibdev) && gone->node_guid == ibdev->node_guid &&
		    gone->num_ports == ibdev->phys_port_cnt)
			return gone;
	return NULL;
}

/* @ibdev has come. If it is back from a reset, move its totals to @records. */
void rdmastat_vanished_take(const struct ib_device *ibdev, struct list_head *records)
{
	struct vanished *self, *gone, *next;

	mutex_lock(&lock);
	self = find_former_self(ibdev);
	/* The very same device has only moved to another namespace. */
	if (self && self->absentee.index != ibdev->index && list_empty(records))
		list_splice_init(&self->records, records);
	list_for_each_entry_safe(gone, next, &devices, node)
		if (self ? gone == self : same_function(gone, ibdev))
			forget(gone);
	mutex_unlock(&lock);
}

/* The other functions of its adapter have given up their devices for @bond. */
void rdmastat_vanished_into_bond(const struct ib_device *bond)
{
	struct vanished *gone, *next;

	mutex_lock(&lock);
	list_for_each_entry_safe(gone, next, &devices, node)
		if (gone->sys_image_guid == bond->attrs.sys_image_guid)
			forget(gone);
	mutex_unlock(&lock);
}

/* The one with the lowest index from @index on. */
static struct vanished *find_from(u32 index)
{
	struct vanished *gone, *best = NULL;

	list_for_each_entry(gone, &devices, node)
		if (gone->absentee.index >= index &&
		    (!best || gone->absentee.index < best->absentee.index))
			best = gone;
	return best;
}

/* Returns whether there was one with that index. */
bool rdmastat_vanished_dismiss(u32 index)
{
	struct vanished *gone;
	bool found;

	mutex_lock(&lock);
	gone = find_from(index);
	found = gone && gone->absentee.index == index;
	if (found)
		forget(gone);
	mutex_unlock(&lock);
	return found;
}

/* Copy the first at or after @index, if there is one. */
bool rdmastat_vanished_get(u32 index, struct rdmastat_absentee *copy)
{
	const struct vanished *gone;

	mutex_lock(&lock);
	gone = find_from(index);
	if (gone)
		*copy = gone->absentee;
	mutex_unlock(&lock);
	return gone;
}

void rdmastat_vanished_exit(void)
{
	mutex_lock(&lock);
	while (count)
		forget(list_first_entry(&devices, struct vanished, node));
	mutex_unlock(&lock);
}
