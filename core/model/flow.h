/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_FLOW_H
#define _RDMASTAT_MODEL_FLOW_H

#include "port.h"
#include "usage.h"

struct rdmastat_flows *rdmastat_flows_alloc(struct rdmastat_usages *usages,
					    struct rdmastat_port *first_port);
void rdmastat_flows_free(struct rdmastat_flows *flows);

void rdmastat_flow_counter_created(struct rdmastat_flows *flows, struct ib_counters *ibcounters);
void rdmastat_flow_counter_destroyed(struct rdmastat_flows *flows, struct ib_counters *ibcounters);
void rdmastat_flow_created(struct rdmastat_flows *flows, const struct ib_flow *flow,
			   const struct ib_qp *qp, const struct ib_flow_attr *attr,
			   struct ib_udata *udata);
void rdmastat_flow_destroying(struct rdmastat_flows *flows, const struct ib_flow *flow);

void rdmastat_refresh_flows(const struct rdmastat_view *view);
rdmastat_snapshot_fn rdmastat_snapshot_flow;
const struct rdmastat_query_stats *rdmastat_flows_assess(const struct rdmastat_view *view,
							 struct rdmastat_health *health);

#endif
