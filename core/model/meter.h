/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_METER_H
#define _RDMASTAT_MODEL_METER_H

#include "qp.h"

/**
 * struct rdmastat_meter - counts one owner's bytes and packets on one port
 * @meters: Its device's.
 * @usage: A reference on the owner.
 * @port: The port.
 * @state: The provider's.
 * @users: How many QPs have rules that lead here.
 * @idle_since: When the last of those went.
 * @query: Refreshes @values.
 * @values: By &enum rdmastat_traffic.
 * @node: In its port's list.
 */
struct rdmastat_meter {
	struct rdmastat_meters *meters;
	struct rdmastat_usage *usage;
	u32 port;
	void *state;
	unsigned int users;
	ktime_t idle_since;
	struct rdmastat_query query;
	u64 values[RDMASTAT_NUM_TRAFFIC];
	struct list_head node;
};

extern const struct rdma_stat_desc rdmastat_traffic_descs[RDMASTAT_NUM_TRAFFIC];

static inline struct rdmastat_port_meters *rdmastat_port_meters(struct rdmastat_qps *qps, u32 port)
{
	return &qps->sets->ports[port].meters;
}

typedef bool rdmastat_wanted_fn(const struct rdmastat_view *view,
				const struct rdmastat_usage *usage);

void rdmastat_refresh_meters(const struct rdmastat_view *view, rdmastat_wanted_fn *wanted);

/* These are called with no lock held, by one who keeps the QP's record from being freed. */
void rdmastat_meter_join(struct rdmastat_qp *qp);
void rdmastat_meter_leave(struct rdmastat_qp *qp);
void rdmastat_meter_stay(struct rdmastat_qp *qp);

/* These are called with meters->switch_lock held. */
void rdmastat_meters_add_waiting(struct rdmastat_qps *qps, u32 port);
void rdmastat_meters_release_idle(struct rdmastat_qps *qps, u32 port);
void rdmastat_meters_release_all(struct rdmastat_qps *qps, u32 port);

/* These are called with base->lock held. */
void rdmastat_meter_enqueue(struct rdmastat_qp *qp);
int rdmastat_record_set_traffic(const struct rdmastat_sets *sets, u32 port,
				const struct rdmastat_usage *usage, struct rdmastat_record *record);

#endif
