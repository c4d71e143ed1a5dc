// SPDX-License-Identifier: GPL-2.0
/* Applications' flow counters, which no kernel can list. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "flow.h"

/* A record must fit the smallest buffer that a dump gets. */
#define MAX_LISTED_QPS	256U

/**
 * struct rdmastat_flows - the flow counters of one device, under base->lock
 * @base: The device.
 * @usages: Its owners.
 * @first_port: They follow its lifespan.
 * @counters: By id.
 * @next_id: Where to look for a free one.
 * @stats: Of their queries.
 * @by_object: The same counters, by the address of their object.
 * @by_flow: Their links, by the address of their flow.
 */
struct rdmastat_flows {
	struct rdmastat_base *base;
	struct rdmastat_usages *usages;
	struct rdmastat_port *first_port;
	struct xarray counters;
	u32 next_id;
	struct rdmastat_query_stats stats;
	DECLARE_HASHTABLE(by_object, 10);
	DECLARE_HASHTABLE(by_flow, 10);
};

/**
 * struct flow_counter - an application's struct ib_counters
 * @flows: Its device's.
 * @ibcounters: The object. It may be used only with a flow attached.
 * @id: The number that users see, or 0 once it is destroyed.
 * @usage: Its owner's.
 * @creator: The process that made it.
 * @links: Its flows, in the order of their QPs.
 * @num_flows: How many those are.
 * @labels: What a read gives.
 * @changed_at: When a flow last brought @labels.
 * @driver_lock: Held across a read. The last flow does not go without it.
 * @query: Refreshes @values. If it is busy at the end, it frees the record.
 * @values: Packets and bytes.
 * @known: @values have been read since @changed_at.
 * @hash_node: By @ibcounters.
 */
struct flow_counter {
	struct rdmastat_flows *flows;
	struct ib_counters *ibcounters;
	u32 id;
	struct rdmastat_usage *usage;
	struct pid *creator;

	struct list_head links;
	unsigned int num_flows;
	struct rdmastat_flow_labels labels;
	ktime_t changed_at;

	struct mutex driver_lock; /* see above */
	struct rdmastat_query query;
	u64 values[2];
	bool known;

	struct hlist_node hash_node;
};

/* One flow's use of one counter object. */
struct flow_link {
	const struct ib_flow *flow;
	struct flow_counter *counter;
	u32 qpn;
	struct list_head counter_node;
	struct hlist_node hash_node;
};

/* Reading a counter object that has no flow crashes the driver. */
static bool readable(const struct flow_counter *counter)
{
	return counter->num_flows && counter->labels.num_slots;
}

static void counter_free(struct flow_counter *counter)
{
	rdmastat_query_reset(&counter->query);
	put_pid(counter->creator);
	kfree(counter);
}

static struct flow_counter *find_counter(struct rdmastat_flows *flows,
					 const struct ib_counters *ibcounters)
{
	struct flow_counter *counter;

	lockdep_assert_held(&flows->base->lock);

	hash_for_each_possible(flows->by_object, counter, hash_node, (unsigned long)ibcounters)
		if (counter->ibcounters == ibcounters)
			return counter;
	return NULL;
}

static int read_values(struct flow_counter *counter, const struct rdmastat_flow_labels *labels,
		       u64 values[2])
{
	struct ib_counters_read_attr attr = { .ncounters = labels->num_slots };
	int i, err;

	/* The driver adds to what is there. */
	attr.counters_buff = kcalloc(attr.ncounters, sizeof(u64), GFP_KERNEL);
	if (!attr.counters_buff)
		return -ENOMEM;

	err = counter->flows->base->driver.read_counters(counter->ibcounters, &attr, NULL);
	for (i = 0; i < 2; i++)
		if (labels->times[i])
			values[i] = div_u64(attr.counters_buff[labels->slot[i]], labels->times[i]);
	kfree(attr.counters_buff);
	return err;
}

static void run_query(struct rdmastat_query *query)
{
	struct flow_counter *counter = container_of(query, struct flow_counter, query);
	struct rdmastat_base *base = counter->flows->base;
	ktime_t began = rdmastat_query_begin(query);
	struct rdmastat_flow_labels labels;
	u64 values[2] = {};
	bool may_read;
	int err = 0;

	mutex_lock(&counter->driver_lock);
	mutex_lock(&base->lock);
	may_read = readable(counter);
	labels = counter->labels;
	mutex_unlock(&base->lock);
	if (may_read)
		err = read_values(counter, &labels, values);
	mutex_unlock(&counter->driver_lock);

	mutex_lock(&base->lock);
	if (may_read && !err && began >= counter->changed_at) {
		memcpy(counter->values, values, sizeof(values));
		counter->known = true;
	}
	rdmastat_query_end(query, "flow", began, err);
	if (!counter->id)
		counter_free(counter);
	mutex_unlock(&base->lock);
}

/* Without a record, an object is not listed. */
void rdmastat_flow_counter_created(struct rdmastat_flows *flows, struct ib_counters *ibcounters)
{
	struct flow_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	int ret = -ENOMEM;

	if (!counter) {
		rdmastat_fault(flows->base, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	counter->flows = flows;
	counter->ibcounters = ibcounters;
	counter->usage = rdmastat_usage_of_task(flows->usages, current);
	counter->creator = get_pid(task_tgid(current));
	INIT_LIST_HEAD(&counter->links);
	mutex_init(&counter->driver_lock);
	rdmastat_query_init(&counter->query, &flows->base->scheduler, run_query, &flows->stats);

	mutex_lock(&flows->base->lock);
	if (counter->usage)
		ret = xa_alloc_cyclic(&flows->counters, &counter->id, counter, xa_limit_31b,
				      &flows->next_id, GFP_NOIO);
	if (ret >= 0)
		hash_add(flows->by_object, &counter->hash_node, (unsigned long)ibcounters);
	mutex_unlock(&flows->base->lock);

	if (ret < 0) {
		rdmastat_fault(flows->base, RDMASTAT_FAULT_NO_MEMORY);
		rdmastat_usage_put(flows->usages, counter->usage);
		counter_free(counter);
	}
}

void rdmastat_flow_counter_destroyed(struct rdmastat_flows *flows, struct ib_counters *ibcounters)
{
	struct flow_counter *counter;

	mutex_lock(&flows->base->lock);
	counter = find_counter(flows, ibcounters);
	/* It can have flows left only if we were unhooked when they went. */
	if (counter && !counter->num_flows) {
		hash_del(&counter->hash_node);
		xa_erase(&flows->counters, counter->id);
		rdmastat_usage_put_locked(flows->usages, counter->usage);
		counter->id = 0;
		if (!counter->query.busy)
			counter_free(counter);
	}
	mutex_unlock(&flows->base->lock);
}

static void add_link(struct flow_counter *counter, const struct ib_flow *flow, u32 qpn)
{
	struct flow_link *before, *link = kzalloc(sizeof(*link), GFP_NOIO);

	/* A flow that we do not know of can only make us read less. */
	if (!link) {
		rdmastat_fault(counter->flows->base, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	link->flow = flow;
	link->counter = counter;
	link->qpn = qpn;
	list_for_each_entry_reverse(before, &counter->links, counter_node)
		if (before->qpn <= qpn)
			break;
	list_add(&link->counter_node, &before->counter_node);
	hash_add(counter->flows->by_flow, &link->hash_node, (unsigned long)flow);
	counter->num_flows++;
}

/* With no provider to tell, the flow may have brought labels that we cannot know. */
static enum rdmastat_flow_binding decode(struct rdmastat_provider_slot *provider,
					 const struct ib_flow_attr *attr, struct ib_udata *udata,
					 unsigned int nth, struct rdmastat_flow_labels *labels)
{
	enum rdmastat_flow_binding binding = RDMASTAT_FLOW_LABELLED;

	memset(labels, 0, sizeof(*labels));
	down_read(&provider->rwsem);
	if (provider->ops && provider->ops->decode_flow)
		binding = provider->ops->decode_flow(attr, udata, nth, labels);
	up_read(&provider->rwsem);

	if (labels->num_slots > RDMASTAT_MAX_FLOW_SLOTS ||
	    max(labels->slot[0], labels->slot[1]) >= labels->num_slots)
		memset(labels, 0, sizeof(*labels));
	return binding;
}

void rdmastat_flow_created(struct rdmastat_flows *flows, const struct ib_flow *flow,
			   const struct ib_qp *qp, const struct ib_flow_attr *attr,
			   struct ib_udata *udata)
{
	const union ib_flow_spec *spec = (const void *)(attr + 1);
	enum rdmastat_flow_binding binding;
	struct rdmastat_flow_labels labels;
	struct flow_counter *counter;
	unsigned int i, nth = 0;

	for (i = 0; i < attr->num_of_specs; i++, spec = (const void *)spec + spec->size) {
		if (spec->type != IB_FLOW_SPEC_ACTION_COUNT)
			continue;

		binding = decode(&flows->base->provider, attr, udata, nth++, &labels);
		if (binding == RDMASTAT_FLOW_IGNORED)
			continue;

		mutex_lock(&flows->base->lock);
		counter = find_counter(flows, spec->flow_count.counters);
		if (counter && binding == RDMASTAT_FLOW_LABELLED) {
			counter->labels = labels;
			counter->changed_at = ktime_get();
			counter->known = false;
		}
		if (counter)
			add_link(counter, flow, qp->qp_num);
		mutex_unlock(&flows->base->lock);
	}
}

/* Take away one link of @flow, and return its counter. */
static struct flow_counter *remove_link(struct rdmastat_flows *flows, const struct ib_flow *flow)
{
	struct flow_counter *counter;
	struct flow_link *link;

	hash_for_each_possible(flows->by_flow, link, hash_node, (unsigned long)flow) {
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
void rdmastat_flow_destroying(struct rdmastat_flows *flows, const struct ib_flow *flow)
{
	struct flow_counter *counter;

	mutex_lock(&flows->base->lock);
	while ((counter = remove_link(flows, flow))) {
		if (counter->num_flows)
			continue;

		/* No read can begin now. Wait for one that has. */
		mutex_unlock(&flows->base->lock);
		mutex_lock(&counter->driver_lock);
		mutex_unlock(&counter->driver_lock);
		mutex_lock(&flows->base->lock);
	}
	mutex_unlock(&flows->base->lock);
}

static void refresh_counter(const struct rdmastat_view *view, struct flow_counter *counter,
			    ktime_t since, struct rdmastat_refresh *refresh)
{
	refresh->since = max(since, counter->changed_at);
	if (readable(counter) && rdmastat_view_sees(view, &counter->usage->owner))
		rdmastat_refresh_add(refresh, &counter->query);
}

void rdmastat_refresh_flows(const struct rdmastat_view *view)
{
	struct rdmastat_flows *flows = view->flows;
	struct rdmastat_refresh refresh;
	struct flow_counter *counter;
	unsigned long id;
	ktime_t since;

	if (!flows)
		return;

	mutex_lock(&flows->base->lock);
	refresh = rdmastat_port_refresh(flows->first_port, view);
	since = refresh.since;
	xa_for_each(&flows->counters, id, counter)
		refresh_counter(view, counter, since, &refresh);

	/* There may be very many, so do not go back over those that are done. */
	for (id = 0; rdmastat_refresh_wait_unlocks(&refresh, &flows->base->scheduler);) {
		xa_for_each_start(&flows->counters, id, counter, id) {
			refresh_counter(view, counter, since, &refresh);
			if (refresh.deadline > ktime_get())
				break;
		}
	}
	mutex_unlock(&flows->base->lock);
}

static int copy_counter(const struct flow_counter *counter, struct rdmastat_record *record)
{
	static const struct rdma_stat_desc descs[] = {
		[IB_COUNTER_PACKETS].name = "packets",
		[IB_COUNTER_BYTES].name = "bytes",
	};
	const struct flow_link *link, *previous = NULL;
	unsigned int i;

	record->stats = rdmastat_stats_alloc(descs, ARRAY_SIZE(descs));
	record->qpns = kmalloc_array(min(counter->num_flows, MAX_LISTED_QPS), sizeof(u32),
				     GFP_NOIO);
	if (!record->stats || !record->qpns)
		return -ENOMEM;

	rdmastat_record_set_owner(record, &counter->usage->owner);
	record->id = counter->id;
	record->pid = pid_vnr(counter->creator);
	record->num_flows = counter->num_flows;
	for (i = 0; i < ARRAY_SIZE(descs); i++) {
		record->stats->value[i] = counter->values[i];
		if (!readable(counter) || !counter->known || !counter->labels.times[i])
			__set_bit(i, record->stats->is_disabled);
	}
	list_for_each_entry(link, &counter->links, counter_node) {
		if ((!previous || previous->qpn != link->qpn) && record->num_qps++ < MAX_LISTED_QPS)
			record->qpns[record->num_qpns++] = link->qpn;
		previous = link;
	}
	return 0;
}

int rdmastat_snapshot_flow(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			   struct rdmastat_record *record)
{
	struct rdmastat_flows *flows = view->flows;
	struct flow_counter *counter;
	int err;

	if (!flows)
		return -ENOENT;

	mutex_lock(&flows->base->lock);
	xa_for_each_start(&flows->counters, cursor->id, counter, cursor->id)
		if (rdmastat_view_sees(view, &counter->usage->owner))
			break;
	err = counter ? copy_counter(counter, record) : -ENOENT;
	mutex_unlock(&flows->base->lock);
	return err;
}

/* Take the counters that @view may see into @health. Called with base->lock held. */
const struct rdmastat_query_stats *rdmastat_flows_assess(const struct rdmastat_view *view,
							 struct rdmastat_health *health)
{
	const struct flow_counter *counter;
	unsigned long id;

	xa_for_each(&view->flows->counters, id, counter)
		if (readable(counter) && rdmastat_view_sees(view, &counter->usage->owner))
			rdmastat_query_assess(&counter->query, health);
	return &view->flows->stats;
}

struct rdmastat_flows *rdmastat_flows_alloc(struct rdmastat_usages *usages,
					    struct rdmastat_port *first_port)
{
	struct rdmastat_flows *flows = kvzalloc(sizeof(*flows), GFP_KERNEL);

	if (!flows)
		return NULL;

	flows->base = usages->base;
	flows->usages = usages;
	flows->first_port = first_port;
	xa_init_flags(&flows->counters, XA_FLAGS_ALLOC1);
	return flows;
}

/* Nobody else can reach the device any more, and its usages go next. */
void rdmastat_flows_free(struct rdmastat_flows *flows)
{
	struct flow_link *link, *next;
	struct flow_counter *counter;
	unsigned long id;

	if (!flows)
		return;

	xa_for_each(&flows->counters, id, counter) {
		list_for_each_entry_safe(link, next, &counter->links, counter_node)
			kfree(link);
		counter_free(counter);
	}
	xa_destroy(&flows->counters);
	kvfree(flows);
}
