// SPDX-License-Identifier: GPL-2.0
/* Owners' bytes and packets: a meter for each owner, and steering rules for each QP. */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "meter.h"

/* A meter costs six commands to make and to release, so it waits for its owner's next QP. */
#define LINGER_MS	1500

const struct rdma_stat_desc rdmastat_traffic_descs[RDMASTAT_NUM_TRAFFIC] = {
	[RDMASTAT_TX_PACKETS] = { .name = "rdma_tx_packets" },
	[RDMASTAT_TX_BYTES] = { .name = "rdma_tx_bytes" },
	[RDMASTAT_RX_PACKETS] = { .name = "rdma_rx_packets" },
	[RDMASTAT_RX_BYTES] = { .name = "rdma_rx_bytes" },
};

static void run_query(struct rdmastat_query *query)
{
	struct rdmastat_meter *meter = container_of(query, struct rdmastat_meter, query);
	ktime_t began = rdmastat_query_begin(query);
	u64 values[RDMASTAT_NUM_TRAFFIC] = {};
	int err = meter->meters->ops->query(meter->meters->priv, meter->state, values);

	mutex_lock(query->scheduler->lock);
	if (!err)
		memcpy(meter->values, values, sizeof(values));
	rdmastat_query_end(query, "bytes", began, err);
	mutex_unlock(query->scheduler->lock);
}

static struct rdmastat_meter *create_meter(struct rdmastat_qp *qp, u32 port)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qp->qps, port);
	struct rdmastat_meter *meter = kzalloc(sizeof(*meter), GFP_NOIO);
	struct rdmastat_meters *meters = &qp->qps->meters;
	struct rdmastat_base *base = qp->qps->base;

	if (!meter)
		return NULL;

	meter->state = meters->ops->create(meters->priv);
	if (IS_ERR(meter->state)) {
		kfree(meter);
		return NULL;
	}
	meter->meters = meters;
	meter->usage = rdmastat_usage_get(qp->usage);
	meter->port = port;
	meter->users = 1;
	rdmastat_query_init(&meter->query, &base->scheduler, run_query, &of_port->stats);

	mutex_lock(&base->lock);
	list_add_tail(&meter->node, &of_port->list);
	qp->usage->ports[port].meter = meter;
	qp->usage->ports[port].metered = true;
	mutex_unlock(&base->lock);
	return meter;
}

static void put_meter(struct rdmastat_meter *meter)
{
	if (!--meter->users)
		meter->idle_since = ktime_get();
}

/* The stack's own special QPs and raw packet QPs have numbers that are not on the wire. */
static bool needs_rules(const struct rdmastat_qp *qp)
{
	u8 type = qp->connection.type;

	lockdep_assert_held(&qp->qps->base->lock);

	if (qp->rules.handle || qp->rules.leaving || !rdmastat_port_meters(qp->qps, qp->port)->on)
		return false;
	return rdmastat_has_peer(&qp->connection) || type == IB_QPT_UD || type == IB_QPT_DRIVER;
}

static void note_miss(struct rdmastat_qp *qp, u32 port)
{
	qp->usage->ports[port].missed_rules = true;
	rdmastat_port_meters(qp->qps, port)->missed += !qp->rules.missed;
	qp->rules.missed = true;
}

static void add_rules(struct rdmastat_qp *qp)
{
	struct rdmastat_meters *meters = &qp->qps->meters;
	struct mutex *lock = &qp->qps->base->lock;
	struct rdmastat_port_meters *of_port;
	void *handle = ERR_PTR(-ENOMEM);
	struct rdmastat_meter *meter;
	unsigned int flags;
	u32 port;

	lockdep_assert_held(&meters->rules_lock);

	mutex_lock(lock);
	if (!qp->rules.handle)
		list_del_init(&qp->rules.node);
	port = needs_rules(qp) ? qp->port : 0;
	meter = qp->usage->ports[port].meter;
	if (meter)
		meter->users++;
	mutex_unlock(lock);
	if (!port)
		return;

	of_port = rdmastat_port_meters(qp->qps, port);
	/* Storage needs the lock to reconnect. */
	flags = memalloc_noio_save();
	meter = meter ?: create_meter(qp, port);
	if (meter)
		handle = meters->ops->add_qp(meters->priv, of_port->table, meter->state, qp->qpn);
	memalloc_noio_restore(flags);

	mutex_lock(lock);
	if (IS_ERR(handle)) {
		note_miss(qp, port);
		if (meter)
			put_meter(meter);
	} else {
		WRITE_ONCE(qp->rules.handle, handle);
		qp->rules.meter = meter;
		list_move_tail(&qp->rules.node, &of_port->ruled);
	}
	mutex_unlock(lock);
}

static void remove_rules(struct rdmastat_qp *qp)
{
	struct rdmastat_meters *meters = &qp->qps->meters;
	unsigned int flags;

	lockdep_assert_held(&meters->rules_lock);

	if (qp->rules.handle) {
		flags = memalloc_noio_save();
		meters->ops->remove_qp(meters->priv, qp->rules.handle);
		memalloc_noio_restore(flags);
	}

	mutex_lock(&qp->qps->base->lock);
	if (qp->rules.handle)
		put_meter(qp->rules.meter);
	WRITE_ONCE(qp->rules.handle, NULL);
	list_del_init(&qp->rules.node);
	mutex_unlock(&qp->qps->base->lock);
}

/* @qp has been modified, and so may have a port by now. */
void rdmastat_meter_join(struct rdmastat_qp *qp)
{
	/* Pairs with the start of a port: either that sees the QP's port, or we see it on. */
	smp_mb();
	if (!READ_ONCE(rdmastat_port_meters(qp->qps, READ_ONCE(qp->port))->on) ||
	    READ_ONCE(qp->rules.handle))
		return;

	mutex_lock(&qp->qps->meters.rules_lock);
	add_rules(qp);
	mutex_unlock(&qp->qps->meters.rules_lock);
}

/* The same, left to the work. */
void rdmastat_meter_enqueue(struct rdmastat_qp *qp)
{
	if (!needs_rules(qp))
		return;

	list_move_tail(&qp->rules.node, &rdmastat_port_meters(qp->qps, qp->port)->waiting);
	queue_work(rdmastat_wq, &qp->qps->meters.work);
}

/* Before a destroy, after which the number may be another's. */
void rdmastat_meter_leave(struct rdmastat_qp *qp)
{
	mutex_lock(&qp->qps->meters.rules_lock);
	mutex_lock(&qp->qps->base->lock);
	qp->rules.leaving = true;
	mutex_unlock(&qp->qps->base->lock);
	if (!list_empty(&qp->rules.node))
		remove_rules(qp);
	mutex_unlock(&qp->qps->meters.rules_lock);
}

/* That destroy has failed. */
void rdmastat_meter_stay(struct rdmastat_qp *qp)
{
	mutex_lock(&qp->qps->base->lock);
	qp->rules.leaving = false;
	rdmastat_meter_enqueue(qp);
	mutex_unlock(&qp->qps->base->lock);
}

/* A QP in either list has not left, and cannot while we have the lock. Verbs get their turns. */
static void empty_list(struct rdmastat_qps *qps, struct list_head *list,
		       void (*take_off)(struct rdmastat_qp *qp))
{
	struct rdmastat_qp *qp;

	do {
		mutex_lock(&qps->meters.rules_lock);
		mutex_lock(&qps->base->lock);
		qp = list_first_entry_or_null(list, struct rdmastat_qp, rules.node);
		mutex_unlock(&qps->base->lock);
		if (qp)
			take_off(qp);
		mutex_unlock(&qps->meters.rules_lock);
		cond_resched();
	} while (qp);
}

void rdmastat_meters_add_waiting(struct rdmastat_qps *qps, u32 port)
{
	empty_list(qps, &rdmastat_port_meters(qps, port)->waiting, add_rules);
}

static bool has_last_values(const struct rdmastat_meter *meter)
{
	return meter->query.succeeded_at >= meter->idle_since;
}

/* @meter has no users and an idle query. Its values move to its owner's history. */
static void retire(struct rdmastat_meter *meter, struct list_head *retired)
{
	struct rdmastat_port_usage *usage = &meter->usage->ports[meter->port];
	unsigned int i;

	for (i = 0; i < RDMASTAT_NUM_TRAFFIC; i++)
		usage->traffic[i] += meter->values[i];
	usage->meter = NULL;
	rdmastat_query_reset(&meter->query);
	list_move(&meter->node, retired);
}

static void free_retired(struct rdmastat_qps *qps, struct list_head *retired)
{
	struct rdmastat_meter *meter, *next;

	list_for_each_entry_safe(meter, next, retired, node) {
		qps->meters.ops->destroy(qps->meters.priv, meter->state);
		rdmastat_usage_put(qps->sets->usages, meter->usage);
		kfree(meter);
	}
}

/* One call starts a meter's last read, and the next releases it. */
void rdmastat_meters_release_idle(struct rdmastat_qps *qps, u32 port)
{
	ktime_t lingered = ktime_sub_ms(ktime_get(), LINGER_MS);
	struct rdmastat_meter *meter, *next;
	LIST_HEAD(retired);

	mutex_lock(&qps->base->lock);
	list_for_each_entry_safe(meter, next, &rdmastat_port_meters(qps, port)->list, node) {
		if (meter->users || meter->query.busy || meter->idle_since > lingered)
			continue;
		if (has_last_values(meter))
			retire(meter, &retired);
		else
			rdmastat_query_start(&meter->query);
	}
	mutex_unlock(&qps->base->lock);
	free_retired(qps, &retired);
}

static void await_query_unlocks(struct rdmastat_meter *meter)
{
	while (meter->query.busy)
		rdmastat_scheduler_wait_unlocks(meter->query.scheduler,
						ktime_add_ms(ktime_get(), MSEC_PER_SEC));
}

/* The port is no longer on. Waits for firmware. */
void rdmastat_meters_release_all(struct rdmastat_qps *qps, u32 port)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qps, port);
	struct rdmastat_meter *meter, *next;
	LIST_HEAD(retired);

	empty_list(qps, &of_port->waiting, remove_rules);
	empty_list(qps, &of_port->ruled, remove_rules);

	mutex_lock(&qps->base->lock);
	list_for_each_entry_safe(meter, next, &of_port->list, node) {
		await_query_unlocks(meter);
		if (!has_last_values(meter) && rdmastat_query_start(&meter->query))
			await_query_unlocks(meter);
		if (!has_last_values(meter))
			rdmastat_fault(qps->base, RDMASTAT_FAULT_COUNTS_LOST);
		retire(meter, &retired);
	}
	mutex_unlock(&qps->base->lock);
	free_retired(qps, &retired);
}

/* Refresh the meters of the owners that are @wanted. */
void rdmastat_refresh_meters(const struct rdmastat_view *view, rdmastat_wanted_fn *wanted)
{
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_port_sets *of_port;
	struct rdmastat_refresh refresh;
	struct rdmastat_meter *meter;

	mutex_lock(&base->lock);
	rdmastat_for_each_port_sets(of_port, view->sets) {
		if (!of_port->meters.on || !rdmastat_view_has_port(view, of_port->port->num))
			continue;

		refresh = rdmastat_port_refresh(of_port->port, view);
		do {
			list_for_each_entry(meter, &of_port->meters.list, node)
				if (of_port->meters.on && wanted(view, meter->usage))
					rdmastat_refresh_add(&refresh, &meter->query);
		} while (rdmastat_refresh_wait_unlocks(&refresh, &base->scheduler));
	}
	mutex_unlock(&base->lock);
}

/* While the port is off, the totals of a living owner would look like silence. */
static bool shows_traffic(const struct rdmastat_sets *sets, u32 port,
			  const struct rdmastat_usage *usage)
{
	if (usage && rdmastat_usage_retired(usage))
		return usage->ports[port].metered;
	return sets->ports[port].meters.on;
}

/* @usage is NULL if the owner has never used the device. */
int rdmastat_record_set_traffic(const struct rdmastat_sets *sets, u32 port,
				const struct rdmastat_usage *usage, struct rdmastat_record *record)
{
	const struct rdmastat_port_usage *part = usage ? &usage->ports[port] : NULL;
	const struct rdmastat_meter *meter = part ? part->meter : NULL;
	bool partial = sets->usages->owner_unknown || (part && part->missed_rules) ||
		       (meter && rdmastat_query_never_answered(&meter->query));
	struct rdma_hw_stats *stats;
	unsigned int i;

	if (!shows_traffic(sets, port, usage))
		return 0;

	stats = rdmastat_stats_alloc(rdmastat_traffic_descs, RDMASTAT_NUM_TRAFFIC);
	if (!stats)
		return -ENOMEM;

	for (i = 0; i < RDMASTAT_NUM_TRAFFIC; i++) {
		stats->value[i] = (part ? part->traffic[i] : 0) + (meter ? meter->values[i] : 0);
		__assign_bit(i, stats->is_disabled, partial && !stats->value[i]);
	}
	record->traffic = stats;
	return 0;
}
