// SPDX-License-Identifier: GPL-2.0
/* Following the verbs of flows and their counters. */
#include "../model/flow.h"
#include "hooks.h"

static int create_counters(struct ib_counters *counters, struct uverbs_attr_bundle *attrs)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, counters->device);
	int err = call.driver->create_counters(counters, attrs);

	if (dev && !err)
		rdmastat_flow_counter_created(dev->flows, counters);
	return rdmastat_call_leave(&call, err);
}

static int destroy_counters(struct ib_counters *counters)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, counters->device);
	int err = call.driver->destroy_counters(counters);

	if (dev && !err)
		rdmastat_flow_counter_destroyed(dev->flows, counters);
	return rdmastat_call_leave(&call, err);
}

static struct ib_flow *create_flow(struct ib_qp *qp, struct ib_flow_attr *attr,
				   struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, qp->device);
	struct ib_flow *flow = call.driver->create_flow(qp, attr, udata);

	if (dev && !IS_ERR(flow))
		rdmastat_flow_created(dev->flows, flow, qp, attr, udata);
	rdmastat_call_leave(&call, 0);
	return flow;
}

static int destroy_flow(struct ib_flow *flow)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, flow->device);

	if (dev)
		rdmastat_flow_destroying(dev->flows, flow);
	return rdmastat_call_leave(&call, call.driver->destroy_flow(flow));
}

/* In this order, nothing gets a record whose end we would not see. */
void rdmastat_hook_flows(struct rdmastat_device *dev)
{
	if (!dev->flows)
		return;

	hook(dev, destroy_counters);
	hook(dev, destroy_flow);
	hook(dev, create_flow);
	hook(dev, create_counters);
}

void rdmastat_unhook_flows(struct rdmastat_device *dev)
{
	unhook(dev, create_counters);
	unhook(dev, create_flow);
	unhook(dev, destroy_flow);
	unhook(dev, destroy_counters);
}
