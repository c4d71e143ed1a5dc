/* SPDX-License-Identifier: GPL-2.0 */
/* What netlink knows of a device: a view goes in, and copies come out. */
#ifndef _RDMASTAT_MODEL_VIEW_H
#define _RDMASTAT_MODEL_VIEW_H

#include <linux/skbuff.h>

#include "../ib/counter.h"
#include "../lib/stats.h"
#include "base.h"
#include "failure.h"
#include "link.h"

/**
 * struct rdmastat_owner_filter - what a request wants of owners
 * @one: Only the one of @kind and @id.
 * @no_counters: Only their names.
 * @kind: See @one.
 * @id: See @one.
 * @since_ms: The retired too, if they were no longer ago than this.
 */
struct rdmastat_owner_filter {
	bool one;
	bool no_counters;
	u32 kind;
	u64 id;
	u64 since_ms;
};

/**
 * struct rdmastat_view - a device as one request may see and change it
 * @ibdev: The device. The request holds its provider's rwsem.
 * @sets: Its sets, and through them its ports and owners.
 * @qps: Its QPs.
 * @mrs: Its MRs, or NULL if they are left to ib_core.
 * @flows: Its flow counters, or NULL if it can have none.
 * @net: Who asks.
 * @port: The one port that is asked about, or 0 for all.
 * @asked_at: When the request began.
 * @as_of: When the lifespan is counted back from: earlier, if it is part of a larger read.
 * @no_wait: It will be back, and only starts the queries now.
 * @max_qpns: How many of a set's QPs it wants listed.
 * @owners: What it wants of owners.
 * @ask_driver: It wants the driver's raw values. Or every QP asked about, where nothing else
 *	tells of a failure.
 * @admin: It may know the peers of other owners than its own.
 * @own: The reader's own owner, if it asks about QPs. Else zeros, which are nobody's.
 */
struct rdmastat_view {
	struct ib_device *ibdev;
	struct rdmastat_sets *sets;
	struct rdmastat_qps *qps;
	struct rdmastat_mrs *mrs;
	struct rdmastat_flows *flows;

	const struct net *net;
	u32 port;
	ktime_t asked_at;
	ktime_t as_of;
	bool no_wait;
	u32 max_qpns;
	struct rdmastat_owner_filter owners;
	bool ask_driver;
	bool admin;
	struct rdmastat_owner own;
};

/**
 * struct rdmastat_cursor - where a series of records goes on
 * @id: The port, owner, set, QP, failure, MR or flow counter.
 * @port: For an owner, the port.
 * @qpn: For a set, the first QP to list.
 * @kind: For an owner, its kind.
 */
struct rdmastat_cursor {
	unsigned long id;
	u32 port;
	union {
		u32 qpn;
		u32 kind;
	};
};

/* How the queries of one kind stand. */
struct rdmastat_family_status {
	const char *name;
	struct rdmastat_health health;
	u64 sent;
	u64 failed;
};

/* Port 0 has the fields from @provider on, for the whole device. */
struct rdmastat_status {
	bool for_host;
	unsigned int num_families;
	struct rdmastat_family_status families[RDMASTAT_MAX_FAMILIES + 3 + RDMASTAT_LINK_PARTS];
	bool has_owner_bytes;
	bool owner_bytes;
	const char *obstacle;
	u32 missed_rules;

	const char *provider;
	char declined[sizeof_field(struct rdmastat_provider_slot, declined)];
	int decline_error;
	u32 faults;
	bool has_sets;
	u32 sets;
	u32 max_sets;
	u32 incomplete_netns;
	u32 incomplete_jobs;
	u64 missed_binds;
	u32 watch;
	u32 pending;
	u64 dropped;
	u64 unchecked;
	bool ignores_direct;
	u64 gap_ms;
	const char *function;
	u32 resets;
	ktime_t reset_at;
};

/* @saturated has a bit for each counter. A name that is not known is empty, or NULL. */
struct rdmastat_link_record {
	bool has_state;
	u8 state;
	u8 phys_state;
	u32 mbps;
	bool ethernet;
	bool lost;
	ktime_t dropped_at;
	ktime_t returned_at;
	u32 saturated;
	char netdev[IFNAMSIZ];
	const char *pci;
};

/* A QP, or its failure. @connection has no pid. */
struct rdmastat_qp_record {
	struct rdmastat_connection connection;
	bool peer_hidden;
	bool failed;
	struct rdmastat_verdict verdict;
	unsigned long serial;
	ktime_t date;
	char rose[RDMASTAT_ROSE_SIZE];
};

/**
 * struct rdmastat_record - a copy of one port, link, usage, set, QP, MR, flow counter or status
 * @port: Its port, if it has one.
 * @id: Its number, if it has one.
 * @has_owner: It has an @owner.
 * @owner: Whose it is.
 * @identity: The names of that, in the record of an owner or a failure, or NULL.
 * @pid: Its process as the reader knows it, or 0.
 * @stats: Its counters. All that have no value to show are disabled.
 * @traffic: More of them, from an owner's meter, or NULL.
 * @table: In their place for an MR, an nldev table: drivers give nothing else.
 * @num_qps: How many QPs it has.
 * @qpns: The numbers of some of those.
 * @num_qpns: The length of @qpns.
 * @usage: The rest of an owner's usage.
 * @set: The rest of a set, with the thread that made it as the reader knows that.
 * @mr: The rest of an MR.
 * @num_flows: The rest of a flow counter.
 * @qp: The rest of a QP.
 * @link: The rest of a link.
 * @status: All of a status.
 */
struct rdmastat_record {
	u32 port;
	u32 id;
	bool has_owner;
	struct rdmastat_owner owner;
	struct rdmastat_identity *identity;
	pid_t pid;
	struct rdma_hw_stats *stats;
	struct rdma_hw_stats *traffic;
	struct sk_buff *table;
	u32 num_qps;
	u32 *qpns;
	u32 num_qpns;
	union {
		struct {
			u32 sets;
			u32 uncounted_qps;
			u64 missed_binds;
			ktime_t started;
			ktime_t ended;
			u32 lifespan_ms;
			bool whole_port;
			bool has_failures;
			u32 failures[RDMASTAT_NUM_CAUSES];
		} usage;
		struct {
			struct rdmastat_grouping grouping;
			pid_t thread;
		} set;
		struct {
			u64 length;
			bool kernel;
			char kernel_name[MODULE_NAME_LEN];
		} mr;
		u32 num_flows;
		struct rdmastat_qp_record qp;
		struct rdmastat_link_record link;
		struct rdmastat_status status;
	};
};

/*
 * Copy the first thing at or after @cursor that @view may see into the zeroed @record,
 * and move @cursor to it. Returns -ENOENT if there is none. Whatever it returns, the
 * caller releases @record.
 */
typedef int rdmastat_snapshot_fn(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
				 struct rdmastat_record *record);

static inline void rdmastat_record_set_owner(struct rdmastat_record *record,
					     const struct rdmastat_owner *owner)
{
	record->has_owner = true;
	record->owner = *owner;
}

static inline void rdmastat_record_release(struct rdmastat_record *record)
{
	rdmastat_stats_free(record->stats);
	rdmastat_stats_free(record->traffic);
	consume_skb(record->table);
	kvfree(record->qpns);
	kfree(record->identity);
}

static inline bool rdmastat_view_is_host(const struct rdmastat_view *view)
{
	return rdmastat_is_host(view->ibdev, view->net);
}

static inline bool rdmastat_view_sees(const struct rdmastat_view *view,
				      const struct rdmastat_owner *owner)
{
	return rdmastat_owner_visible(owner, view->ibdev, view->net);
}

static inline bool rdmastat_view_has_port(const struct rdmastat_view *view, u32 port)
{
	return !view->port || view->port == port;
}

#endif
