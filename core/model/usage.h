/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_USAGE_H
#define _RDMASTAT_MODEL_USAGE_H

#include <linux/xarray.h>

#include "base.h"
#include "owner.h"

/**
 * struct rdmastat_port_usage - one owner's part of one port
 * @sets: Its sets.
 * @history: The totals of its released sets. Allocated with the first set.
 * @missed_binds: How many of its QPs have found no set.
 * @uncounted_qps: How many of those still exist, and still have none.
 * @has_been_read: One of its sets has, so that it has last good values.
 */
struct rdmastat_port_usage {
	struct list_head sets;
	u64 *history;
	u64 missed_binds;
	unsigned int uncounted_qps;
	bool has_been_read;
};

/**
 * struct rdmastat_usage - what one owner has used of one device
 * @owner: Who.
 * @ref: Records and sets, plus one until @owner has exited.
 * @ports: By number.
 */
struct rdmastat_usage {
	struct rdmastat_owner owner;
	refcount_t ref;
	struct rdmastat_port_usage ports[];
};

/**
 * struct rdmastat_usages - the owners of one device
 * @base: The device. A usage can come without its lock, but changes and goes under it.
 * @host: That of the namespace that has the device.
 * @by_cookie: The others.
 * @missed_binds: How many QPs have found no set.
 * @owner_unknown: We ran out of memory before we knew whose QP we missed.
 */
struct rdmastat_usages {
	struct rdmastat_base *base;
	struct rdmastat_usage *host;
	struct xarray by_cookie;
	u64 missed_binds;
	bool owner_unknown;
};

int rdmastat_usages_init(struct rdmastat_usages *usages, struct rdmastat_base *base);
void rdmastat_usages_clear(struct rdmastat_usages *usages);
void rdmastat_usages_destroy(struct rdmastat_usages *usages);

struct rdmastat_usage *rdmastat_usage_find(struct rdmastat_usages *usages, const struct net *net);
struct rdmastat_usage *rdmastat_usage_of_task(struct rdmastat_usages *usages,
					      struct task_struct *task);
void rdmastat_usage_put(struct rdmastat_usages *usages, struct rdmastat_usage *usage);
void rdmastat_usage_put_locked(struct rdmastat_usages *usages, struct rdmastat_usage *usage);

static inline struct rdmastat_usage *rdmastat_usage_of_res(struct rdmastat_usages *usages,
							   const struct rdma_restrack_entry *res)
{
	return rdmastat_usage_of_task(usages, rdma_is_kernel_res(res) ? NULL : res->task);
}

static inline struct rdmastat_usage *rdmastat_usage_get(struct rdmastat_usage *usage)
{
	if (usage)
		refcount_inc(&usage->ref);
	return usage;
}

#endif
