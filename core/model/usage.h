/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_USAGE_H
#define _RDMASTAT_MODEL_USAGE_H

#include <linux/xarray.h>

#include "../lib/layout.h"
#include "base.h"
#include "owner.h"

/**
 * struct rdmastat_port_usage - one owner's part of one port
 * @sets: Its sets.
 * @history: The totals of its released sets. Allocated with the first set.
 * @failures: How many of its QPs have failed, by cause. Allocated with the first.
 * @missed_binds: How many of its QPs have found no set.
 * @uncounted_qps: How many of its QPs are in no set of its own now.
 * @refused_in: The round of its device's sets in which the driver would not give it one.
 * @has_been_read: One of its sets has, so that it has last good values.
 * @metered: It has had a @meter.
 * @missed_rules: One of its QPs was not counted there.
 * @meter: Counts its bytes and packets, or NULL.
 * @traffic: What its released meters have counted.
 */
struct rdmastat_port_usage {
	struct list_head sets;
	u64 *history;
	u32 *failures;
	u64 missed_binds;
	unsigned int uncounted_qps;
	unsigned int refused_in;
	bool has_been_read;
	bool metered;
	bool missed_rules;
	struct rdmastat_meter *meter;
	u64 traffic[RDMASTAT_NUM_TRAFFIC];
};

/**
 * struct rdmastat_usage - what one owner has used of one device
 * @owner: Who.
 * @identity: Its names. The host's is set by its first task, if it is a namespace.
 * @cgroup: A reference, until @owner has exited, if it is a cgroup.
 * @ref: Records and sets, plus one until @owner has exited. With none it is retired.
 * @started: When it was first seen, in real time.
 * @ended: When @owner exited, in real time.
 * @retired_at: When its totals became final, since the boot.
 * @dropped_failures: How many records of its failures have gone for lack of room or memory.
 * @whole_port: It is or was the host's. Its histories are by the ports' layouts.
 * @node: Among the retired, or in a list that goes with the device.
 * @rcu: For freeing.
 * @num_ports: The length of @ports.
 * @ports: By number.
 */
struct rdmastat_usage {
	struct rdmastat_owner owner;
	struct rdmastat_identity *identity;
	struct cgroup *cgroup;
	refcount_t ref;
	ktime_t started;
	ktime_t ended;
	ktime_t retired_at;
	u64 dropped_failures;
	bool whole_port;
	struct list_head node;
	struct rcu_head rcu;
	u32 num_ports;
	struct rdmastat_port_usage ports[];
};

/**
 * struct rdmastat_usages - the owners of one device
 * @base: The device. A usage can come without its lock, but changes and goes under it.
 * @host: That of the namespace that has the device.
 * @by_id: The others, living and retired, for each kind of owner.
 * @retired: The oldest is first.
 * @num_retired: How many those are.
 * @missed_binds: How many QPs have found no set.
 * @uncounted_qps: How many have none now.
 * @owner_unknown: We ran out of memory before we knew whose QP we missed.
 */
struct rdmastat_usages {
	struct rdmastat_base *base;
	struct rdmastat_usage *host;
	struct xarray by_id[RDMASTAT_OWNER_MAX + 1];
	struct list_head retired;
	unsigned int num_retired;
	u64 missed_binds;
	unsigned int uncounted_qps;
	bool owner_unknown;
};

/* All but the host's. */
#define rdmastat_for_each_usage(usage, usages, kind, id)	\
	for (kind = 0; kind <= RDMASTAT_OWNER_MAX; kind++)	\
		xa_for_each(&(usages)->by_id[kind], id, usage)

int rdmastat_usages_init(struct rdmastat_usages *usages, struct rdmastat_base *base);
void rdmastat_usages_destroy(struct rdmastat_usages *usages);
void rdmastat_usages_take(struct rdmastat_usages *usages, struct list_head *list);
bool rdmastat_usages_insert(struct rdmastat_usages *usages, struct rdmastat_usage *usage);
struct rdmastat_usage *rdmastat_usage_alloc(const struct rdmastat_base *base,
					    struct rdmastat_owner owner);
void rdmastat_usage_free(struct rdmastat_usage *usage);

/* These give a reference, or NULL for lack of memory. They take no mutex. */
struct rdmastat_usage *rdmastat_usage_of_task(struct rdmastat_usages *usages,
					      struct task_struct *task);
struct rdmastat_usage *rdmastat_usage_of_res(struct rdmastat_usages *usages,
					     const struct rdma_restrack_entry *res);
void rdmastat_usage_put(struct rdmastat_usages *usages, struct rdmastat_usage *usage);
void rdmastat_usages_netns_exited(struct rdmastat_usages *usages, const struct net *net);

/* These are called with base->lock held. */
struct rdmastat_usage *rdmastat_usage_find(struct rdmastat_usages *usages, const struct net *net);
void rdmastat_usage_put_locked(struct rdmastat_usages *usages, struct rdmastat_usage *usage);
void rdmastat_usages_reap(struct rdmastat_usages *usages);
void rdmastat_usage_end(struct rdmastat_usages *usages, struct rdmastat_usage *usage);
int rdmastat_usages_forget(struct rdmastat_usages *usages, const struct rdmastat_owner *owner);
void rdmastat_usages_translate(struct rdmastat_usages *usages, u32 port,
			       const struct rdmastat_layout *from,
			       const struct rdmastat_layout *to);

/* Takes no reference. NULL for the host, or one that has never used the device. */
static inline struct rdmastat_usage *rdmastat_usage_of_owner(struct rdmastat_usages *usages,
							     const struct rdmastat_owner *owner)
{
	return xa_load(&usages->by_id[owner->kind], owner->id);
}

static inline struct rdmastat_usage *rdmastat_usage_get(struct rdmastat_usage *usage)
{
	if (usage)
		refcount_inc(&usage->ref);
	return usage;
}

static inline bool rdmastat_usage_retired(const struct rdmastat_usage *usage)
{
	return !refcount_read(&usage->ref);
}

#endif
