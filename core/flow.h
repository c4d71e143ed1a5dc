/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_FLOW_H
#define _RDMASTAT_FLOW_H

#include "snapshot.h"

/**
 * struct rdmastat_flow_counter - an application's struct ib_counters
 * @ibcounters: The object. It may be used only with a flow attached.
 * @dev: Its device.
 * @id: The number that users see, or 0 once it is destroyed.
 * @account: Its creator's namespace.
 * @owner: Its creator's process.
 * @links: Its flows, in the order of their QPs.
 * @num_flows: How many those are.
 * @labels: What a read gives.
 * @changed: When a flow last brought @labels.
 * @read_lock: Held across a read. The last flow does not go without it.
 * @source: Refreshes @values. If it is busy at the end, it frees the record.
 * @values: Packets and bytes.
 * @known: @values have been read since @changed.
 * @hash_node: By @ibcounters.
 */
struct rdmastat_flow_counter {
	struct ib_counters *ibcounters;
	struct rdmastat_device *dev;
	u32 id;
	struct rdmastat_account *account;
	struct pid *owner;

	struct list_head links;
	unsigned int num_flows;
	struct rdmastat_flow_labels labels;
	ktime_t changed;

	struct mutex read_lock; /* see above */
	struct rdmastat_source source;
	u64 values[2];
	bool known;

	struct hlist_node hash_node;
};

/* One flow's use of one counter object. */
struct rdmastat_flow_link {
	const struct ib_flow *flow;
	struct rdmastat_flow_counter *counter;
	u32 qpn;
	struct list_head counter_node;
	struct hlist_node hash_node;
};

/* A device's, if it has flow counters. Protected by dev->lock. */
struct rdmastat_flows {
	struct xarray counters;
	u32 next_id;
	struct rdmastat_effort effort;
	DECLARE_HASHTABLE(by_object, 10);
	DECLARE_HASHTABLE(by_flow, 10);
};

/* Reading a counter object that has no flow crashes the driver. */
static inline bool rdmastat_flow_readable(const struct rdmastat_flow_counter *counter)
{
	return counter->num_flows && counter->labels.num_slots;
}

void rdmastat_flow_counter_created(struct rdmastat_device *dev, struct ib_counters *ibcounters);
void rdmastat_flow_counter_destroyed(struct rdmastat_device *dev, struct ib_counters *ibcounters);
void rdmastat_flow_created(struct rdmastat_device *dev, const struct ib_flow *flow,
			   const struct ib_qp *qp, const struct ib_flow_attr *attr,
			   struct ib_udata *udata);
void rdmastat_flow_destroying(struct rdmastat_device *dev, const struct ib_flow *flow);
void rdmastat_flows_refresh(struct rdmastat_device *dev, const struct net *net,
			    struct rdmastat_reader reader);

int rdmastat_flows_init(struct rdmastat_device *dev);
void rdmastat_flows_destroy(struct rdmastat_device *dev);

#endif
