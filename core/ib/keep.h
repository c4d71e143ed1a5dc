/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An upgrade leaves rdmastat_keep.ko loaded, so a newer core will meet an older one:
 * nothing in this header may change.
 */
#ifndef _RDMASTAT_IB_KEEP_H
#define _RDMASTAT_IB_KEEP_H

#include <linux/netlink.h>
#include <rdma/ib_verbs.h>

/**
 * struct rdmastat_kept - one record that a core leaves for the next, from kmalloc()
 * @node: In its device's list.
 * @counter: A reference on the set that the record is about, or NULL.
 * @files: With that, the object behind the hw_counters of its port.
 * @hidden: The set is left out of ib_core's count while it is kept. ib_core refuses auto
 *	mode while a port has sets, and these stay when their QPs go.
 * @record: Its payload follows. Only cores know what it means.
 */
struct rdmastat_kept {
	struct list_head node;
	struct rdma_counter *counter;
	struct rdma_hw_stats *files;
	bool hidden;
	struct nlattr record __aligned(NLA_ALIGNTO);
};

/* The device has no hook of ours during any of these. @records may be empty. */
void rdmastat_keep_put(struct ib_device *ibdev, struct list_head *records);
void rdmastat_keep_take(struct ib_device *ibdev, struct list_head *records);
void rdmastat_keep_discard(struct list_head *records);

#endif
