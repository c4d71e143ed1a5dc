// SPDX-License-Identifier: GPL-2.0
/* Applications' flow counters, which no kernel can list. */
#include <linux/slab.h>

#include "flow.h"

static void counter_free(struct rdmastat_flow_counter *counter)
{
	rdmastat_source_reset(&counter->source);
	put_pid(counter->owner);
	kfree(counter);
}

static struct rdmastat_flow_counter *find_counter(struct rdmastat_device *dev,
						  const struct ib_counters *ibcounters)
{
	struct rdmastat_flow_counter *counter;

	lockdep_assert_held(&dev->lock);

	hash_for_each_possible(dev->flows->by_object, counter, hash_node, (unsigned long)ibcounters)
		if (counter->ibcounters == ibcounters)
			return counter;
	return NULL;
}

static int read_values(struct rdmastat_flow_counter *counter,
		       const struct rdmastat_flow_labels *labels, u64 values[2])
{
	struct ib_counters_read_attr attr = { .ncounters = labels->num_slots };
	int i, err;

	/* The driver adds to what is there. */
	attr.counters_buff = kcalloc(attr.ncounters, sizeof(u64), GFP_KERNEL);
	if (!attr.counters_buff)
		return -ENOMEM;

	err = counter->dev->driver.read_counters(counter->ibcounters, &attr, NULL);
	for (i = 0; i < 2; i++)
		if (labels->times[i])
			values[i] = div_u64(attr.counters_buff[labels->slot[i]], labels->times[i]);
	kfree(attr.counters_buff);
	return err;
}

static void read_work(struct work_struct *work)
{
	struct rdmastat_flow_counter *counter =
		container_of(work, struct rdmastat_flow_counter, source.work);
	struct rdmastat_device *dev = counter->dev;
	ktime_t began = rdmastat_source_begin(dev, &counter->source);
	struct rdmastat_flow_labels labels;
	u64 values[2] = {};
	bool readable;
	int err = 0;

	mutex_lock(&counter->read_lock);
	mutex_lock(&dev->lock);
	readable = rdmastat_flow_readable(counter);
	labels = counter->labels;
	mutex_unlock(&dev->lock);
	if (readable)
		err = read_values(counter, &labels, values);
	mutex_unlock(&counter->read_lock);

	mutex_lock(&dev->lock);
	if (readable && !err && began >= counter->changed) {
		memcpy(counter->values, values, sizeof(values));
		counter->known = true;
	}
	rdmastat_source_end(dev, &counter->source, "flow", began, err);
	if (!counter->id)
		counter_free(counter);
	mutex_unlock(&dev->lock);
}

static void demand_counter(struct rdmastat_flow_counter *counter, const struct net *net,
			   ktime_t fresh, struct rdmastat_demand *demand)
{
	demand->since = max(fresh, counter->changed);
	if (rdmastat_flow_readable(counter) && rdmastat_sees(counter->dev, net, counter->account))
		rdmastat_source_demand(counter->dev, &counter->source, demand);
}

/* Flow counters follow the lifespan of the first port. Drops dev->lock meanwhile. */
void rdmastat_flows_refresh(struct rdmastat_device *dev, const struct net *net,
			    struct rdmastat_reader reader)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(&dev->ports[1], reader);
	struct rdmastat_flow_counter *counter;
	ktime_t fresh = demand.since;
	unsigned long id;

	xa_for_each(&dev->flows->counters, id, counter)
		demand_counter(counter, net, fresh, &demand);

	/* There may be very many, so do not go back over those that are done. */
	for (id = 0; rdmastat_queue_wait(dev, &demand);) {
		xa_for_each_start(&dev->flows->counters, id, counter, id) {
			demand_counter(counter, net, fresh, &demand);
			if (demand.wait_until > ktime_get())
				break;
		}
	}
}

/* Without a record, an object is not listed. */
void rdmastat_flow_counter_created(struct rdmastat_device *dev, struct ib_counters *ibcounters)
{
	struct rdmastat_flow_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	struct rdmastat_flows *flows = dev->flows;

	if (!counter) {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	counter->ibcounters = ibcounters;
	counter->dev = dev;
	counter->owner = get_pid(task_tgid(current));
	INIT_LIST_HEAD(&counter->links);
	mutex_init(&counter->read_lock);
	rdmastat_source_init(&counter->source, read_work, &flows->effort);

	mutex_lock(&dev->lock);
	counter->account = rdmastat_account_of_task(dev, current);
	if (counter->account &&
	    xa_alloc_cyclic(&flows->counters, &counter->id, counter, xa_limit_31b,
			    &flows->next_id, GFP_KERNEL) >= 0) {
		hash_add(flows->by_object, &counter->hash_node, (unsigned long)ibcounters);
	} else {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		rdmastat_account_put(dev, counter->account);
		counter_free(counter);
	}
	mutex_unlock(&dev->lock);
}

void rdmastat_flow_counter_destroyed(struct rdmastat_device *dev, struct ib_counters *ibcounters)
{
	struct rdmastat_flow_counter *counter;

	mutex_lock(&dev->lock);
	counter = find_counter(dev, ibcounters);
	/* It can have flows left only if we were unhooked when they went. */
	if (counter && !counter->num_flows) {
		hash_del(&counter->hash_node);
		xa_erase(&dev->flows->counters, counter->id);
		rdmastat_account_put(dev, counter->account);
		counter->id = 0;
		if (!counter->source.busy)
			counter_free(counter);
	}
	mutex_unlock(&dev->lock);
}

static void add_link(struct rdmastat_flow_counter *counter, const struct ib_flow *flow, u32 qpn)
{
	struct rdmastat_flow_link *before, *link = kzalloc(sizeof(*link), GFP_KERNEL);

	/* A flow that we do not know of can only make us read less. */
	if (!link) {
		rdmastat_device_fault(counter->dev, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	link->flow = flow;
	link->counter = counter;
	link->qpn = qpn;
	list_for_each_entry_reverse(before, &counter->links, counter_node)
		if (before->qpn <= qpn)
			break;
	list_add(&link->counter_node, &before->counter_node);
	hash_add(counter->dev->flows->by_flow, &link->hash_node, (unsigned long)flow);
	counter->num_flows++;
}

static void attach(struct rdmastat_device *dev, const struct ib_counters *ibcounters,
		   const struct ib_flow *flow, u32 qpn,
		   const struct rdmastat_flow_labels *labels)
{
	struct rdmastat_flow_counter *counter;

	mutex_lock(&dev->lock);
	counter = find_counter(dev, ibcounters);
	if (counter) {
		if (labels) {
			counter->labels = *labels;
			counter->changed = ktime_get();
			counter->known = false;
		}
		add_link(counter, flow, qpn);
	}
	mutex_unlock(&dev->lock);
}

/* With no provider to tell, the flow may have brought labels that we cannot know. */
static enum rdmastat_flow_binding decode(struct rdmastat_device *dev,
					 const struct ib_flow_attr *attr,
					 struct ib_udata *udata, unsigned int nth,
					 struct rdmastat_flow_labels *labels)
{
	enum rdmastat_flow_binding binding = RDMASTAT_FLOW_LABELLED;

	memset(labels, 0, sizeof(*labels));
	down_read(&dev->provider_rwsem);
	if (dev->provider && dev->provider->decode_flow)
		binding = dev->provider->decode_flow(attr, udata, nth, labels);
	up_read(&dev->provider_rwsem);

	if (labels->num_slots > RDMASTAT_MAX_FLOW_SLOTS ||
	    max(labels->slot[0], labels->slot[1]) >= labels->num_slots)
		memset(labels, 0, sizeof(*labels));
	return binding;
}

void rdmastat_flow_created(struct rdmastat_device *dev, const struct ib_flow *flow,
			   const struct ib_qp *qp, const struct ib_flow_attr *attr,
			   struct ib_udata *udata)
{
	const union ib_flow_spec *spec = (const void *)(attr + 1);
	enum rdmastat_flow_binding binding;
	struct rdmastat_flow_labels labels;
	unsigned int i, nth = 0;

	for (i = 0; i < attr->num_of_specs; i++, spec = (const void *)spec + spec->size) {
		if (spec->type != IB_FLOW_SPEC_ACTION_COUNT)
			continue;

		binding = decode(dev, attr, udata, nth++, &labels);
		if (binding != RDMASTAT_FLOW_IGNORED)
			attach(dev, spec->flow_count.counters, flow, qp->qp_num,
			       binding == RDMASTAT_FLOW_LABELLED ? &labels : NULL);
	}
}

/* Take away one link of @flow, and return its counter. */
static struct rdmastat_flow_counter *remove_link(struct rdmastat_device *dev,
						 const struct ib_flow *flow)
{
	struct rdmastat_flow_counter *counter;
	struct rdmastat_flow_link *link;

	hash_for_each_possible(dev->flows->by_flow, link, hash_node, (unsigned long)flow) {
		if (link->flow != flow)
			continue;

		counter = link->counter;
		/* The driver forgets the labels with the last flow. */
		if (!--counter->num_flows)
			memset(&counter->labels, 0, sizeof(counter->labels));
		hash_del(&link->hash_node);
		list_del(&link->counter_node);
		kfree(link);
		return counter;
	}
	return NULL;
}

/* Until the driver has destroyed @flow, ib_core keeps its counter objects. */
void rdmastat_flow_destroying(struct rdmastat_device *dev, const struct ib_flow *flow)
{
	struct rdmastat_flow_counter *counter;

	mutex_lock(&dev->lock);
	while ((counter = remove_link(dev, flow))) {
		if (counter->num_flows)
			continue;

		/* No read can begin now. Wait for one that has. */
		mutex_unlock(&dev->lock);
		mutex_lock(&counter->read_lock);
		mutex_unlock(&counter->read_lock);
		mutex_lock(&dev->lock);
	}
	mutex_unlock(&dev->lock);
}

int rdmastat_flows_init(struct rdmastat_device *dev)
{
	if (!dev->driver.read_counters || dev->num_ports < 2)
		return 0;

	dev->flows = kvzalloc(sizeof(*dev->flows), GFP_KERNEL);
	if (!dev->flows)
		return -ENOMEM;
	xa_init_flags(&dev->flows->counters, XA_FLAGS_ALLOC1);
	return 0;
}

/* Nobody else can reach @dev any more, and its accounts go next. */
void rdmastat_flows_destroy(struct rdmastat_device *dev)
{
	struct rdmastat_flow_link *link, *next;
	struct rdmastat_flow_counter *counter;
	unsigned long id;

	if (!dev->flows)
		return;

	xa_for_each(&dev->flows->counters, id, counter) {
		list_for_each_entry_safe(link, next, &counter->links, counter_node)
			kfree(link);
		counter_free(counter);
	}
	xa_destroy(&dev->flows->counters);
	kvfree(dev->flows);
}
