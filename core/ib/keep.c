// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps what one load of the core leaves for the next: records that it does not read, and
 * the sets that applications may still name. ib_core sums those meanwhile, as it does any.
 */
#include <linux/module.h>

#include "keep.h"
#include "release.h"

struct shelf {
	struct list_head node;
	struct ib_device *ibdev;
	struct list_head records;
};

/* The client's data will not do: a core can be unloading while its device is removed. */
static DEFINE_MUTEX(lock);
static LIST_HEAD(shelves);

static struct ib_client client;

static struct shelf *find_shelf(const struct ib_device *ibdev)
{
	struct shelf *shelf;

	lockdep_assert_held(&lock);

	list_for_each_entry(shelf, &shelves, node)
		if (shelf->ibdev == ibdev)
			return shelf;
	return NULL;
}

/* The port's mode stays as it is, since an unbind needs that. */
static void hide_sets(struct list_head *records)
{
	struct rdma_port_counter *port;
	struct rdmastat_kept *kept;

	list_for_each_entry(kept, records, node) {
		if (!kept->counter || !kept->hidden)
			continue;

		port = rdmastat_ibcounter_port(kept->counter);
		mutex_lock(&port->lock);
		port->num_counters--;
		mutex_unlock(&port->lock);
	}
}

static void take_records(struct shelf *shelf, struct list_head *records)
{
	struct rdmastat_kept *kept;

	list_for_each_entry(kept, &shelf->records, node)
		if (kept->counter && kept->hidden)
			rdmastat_ibcounter_count_in_port(kept->counter, 1);
	list_splice_tail_init(&shelf->records, records);
}

/* Free @records, and release the sets that nobody else has. */
void rdmastat_keep_discard(struct list_head *records)
{
	struct rdmastat_kept *kept, *next;

	list_for_each_entry_safe(kept, next, records, node) {
		if (kept->counter)
			rdmastat_ibcounter_drop(kept->counter, kept->files,
						&kept->counter->device->ops);
		kfree(kept);
	}
	INIT_LIST_HEAD(records);
}
EXPORT_SYMBOL_GPL(rdmastat_keep_discard);

/* Empties @records. They are discarded if the device is going. */
void rdmastat_keep_put(struct ib_device *ibdev, struct list_head *records)
{
	struct shelf *shelf;

	mutex_lock(&lock);
	shelf = find_shelf(ibdev);
	if (shelf) {
		hide_sets(records);
		list_splice_tail_init(records, &shelf->records);
	}
	mutex_unlock(&lock);

	if (!list_empty(records))
		dev_info(&ibdev->dev, "rdmastat: owners' totals cannot be kept\n");
	rdmastat_keep_discard(records);
}
EXPORT_SYMBOL_GPL(rdmastat_keep_put);

/* Move all that is kept for @ibdev to @records, in the order that it came. */
void rdmastat_keep_take(struct ib_device *ibdev, struct list_head *records)
{
	struct shelf *shelf;

	mutex_lock(&lock);
	shelf = find_shelf(ibdev);
	if (shelf)
		take_records(shelf, records);
	mutex_unlock(&lock);
}
EXPORT_SYMBOL_GPL(rdmastat_keep_take);

static int add_device(struct ib_device *ibdev)
{
	struct shelf *shelf = kzalloc(sizeof(*shelf), GFP_KERNEL);

	if (!shelf)
		return -ENOMEM;

	shelf->ibdev = ibdev;
	INIT_LIST_HEAD(&shelf->records);
	ib_set_client_data(ibdev, &client, shelf);
	mutex_lock(&lock);
	list_add(&shelf->node, &shelves);
	mutex_unlock(&lock);
	return 0;
}

static void remove_device(struct ib_device *ibdev, void *data)
{
	struct shelf *shelf = data;
	LIST_HEAD(records);

	mutex_lock(&lock);
	list_del(&shelf->node);
	take_records(shelf, &records);
	mutex_unlock(&lock);

	rdmastat_keep_discard(&records);
	kfree(shelf);
}

static struct ib_client client = {
	.name = "rdmastat_keep",
	.add = add_device,
	.remove = remove_device,
	.no_kverbs_req = true,
};

static int __init rdmastat_keep_init(void)
{
	return ib_register_client(&client);
}

static void __exit rdmastat_keep_exit(void)
{
	ib_unregister_client(&client);
}

module_init(rdmastat_keep_init);
module_exit(rdmastat_keep_exit);

MODULE_DESCRIPTION("Keeps rdmastat's totals and counter sets from one load to the next");
MODULE_LICENSE("GPL");
