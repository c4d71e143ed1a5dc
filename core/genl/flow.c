// SPDX-License-Identifier: GPL-2.0
/* RDMASTAT_CMD_FLOW_GET */
#include "../flow.h"
#include "dump.h"

/* A record must fit the smallest buffer that a dump gets. */
#define MAX_LISTED_QPS	256

static int put_qps(struct sk_buff *msg, const struct rdmastat_flow_counter *counter)
{
	const struct rdmastat_flow_link *link, *previous = NULL;
	u32 qps = 0;

	list_for_each_entry(link, &counter->links, counter_node) {
		if (previous && previous->qpn == link->qpn)
			continue;
		previous = link;
		if (qps++ < MAX_LISTED_QPS && nla_put_u32(msg, RDMASTAT_A_QPN, link->qpn))
			return -EMSGSIZE;
	}
	return nla_put_u32(msg, RDMASTAT_A_QPS, qps);
}

static int put_values(struct sk_buff *msg, const struct rdmastat_flow_counter *counter)
{
	static const char * const names[] = {
		[IB_COUNTER_PACKETS] = "packets",
		[IB_COUNTER_BYTES] = "bytes",
	};
	int i;

	if (!rdmastat_flow_readable(counter) || !counter->known)
		return 0;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (counter->labels.times[i] && genl_put_counter(msg, names[i], counter->values[i]))
			return -EMSGSIZE;
	return 0;
}

static int put_flow_counter(struct genl_dump *dump, const struct rdmastat_flow_counter *counter)
{
	void *record = genl_start_record(dump, counter->account);
	struct sk_buff *msg = dump->msg;

	if (!record)
		return -EMSGSIZE;
	return genl_end_record(dump, record,
			       nla_put_u32(msg, RDMASTAT_A_ID, counter->id) ?:
			       genl_put_pid(msg, counter->owner) ?:
			       nla_put_u32(msg, RDMASTAT_A_FLOWS, counter->num_flows) ?:
			       put_qps(msg, counter) ?: put_values(msg, counter));
}

int genl_dump_flows(struct genl_dump *dump)
{
	struct genl_cursor *cursor = dump->cursor;
	struct rdmastat_device *dev = dump->dev;
	struct rdmastat_flow_counter *counter;
	int err = 0;

	if (!dev->flows)
		return 0;

	mutex_lock(&dev->lock);
	genl_refresh_once(dump, &dev->ports[1]);
	xa_for_each_start(&dev->flows->counters, cursor->id, counter, cursor->id) {
		if (rdmastat_sees(dev, dump->net, counter->account))
			err = put_flow_counter(dump, counter);
		if (err)
			break;
	}
	mutex_unlock(&dev->lock);
	return err;
}
