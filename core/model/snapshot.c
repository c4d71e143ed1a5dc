// SPDX-License-Identifier: GPL-2.0
/* Copies of ports and sets, for netlink. */
#include <linux/sched/signal.h>
#include <net/netlink.h>

#include "meter.h"
#include "snapshot.h"
#include "sum.h"

void rdmastat_refresh_sets(const struct rdmastat_view *view)
{
	struct rdmastat_owner own = rdmastat_owner_of_net(view->net);
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_refresh refresh;
	u32 i;

	mutex_lock(&base->lock);
	for (i = 1; i < base->num_ports; i++) {
		if (!rdmastat_view_has_port(view, i))
			continue;
		refresh = rdmastat_port_refresh(view->sets->ports[i].port, view);
		rdmastat_sum_refresh_sets_unlocks(view->sets, i, &refresh,
						  rdmastat_view_is_host(view) ? NULL : &own);
	}
	mutex_unlock(&base->lock);
}

/* Returns -ENOENT if @view can see no such set. */
int rdmastat_refresh_set(const struct rdmastat_view *view, u32 id)
{
	struct rdmastat_base *base = view->sets->base;
	struct rdmastat_refresh refresh;
	struct rdmastat_set *set;

	mutex_lock(&base->lock);
	set = rdmastat_set_find(view, id);
	if (!set) {
		mutex_unlock(&base->lock);
		return -ENOENT;
	}

	rdmastat_set_get(set);
	refresh = rdmastat_port_refresh(rdmastat_set_port(set)->port, view);
	do {
		rdmastat_set_refresh(set, &refresh);
	} while (rdmastat_refresh_wait_unlocks(&refresh, &base->scheduler));
	rdmastat_set_put(set);
	mutex_unlock(&base->lock);
	return 0;
}

void rdmastat_refresh_ports(const struct rdmastat_view *view)
{
	struct rdmastat_sets *sets = view->sets;
	u32 i;

	if (!rdmastat_view_is_host(view)) {
		rdmastat_refresh_sets(view);
		return;
	}

	mutex_lock(&sets->base->lock);
	for (i = 0; i < sets->base->num_ports; i++)
		if (rdmastat_view_has_port(view, i) && !rdmastat_only_stock_can_sum(sets, i))
			rdmastat_sum_refresh_unlocks(view, i, 0, sets->ports[i].port->layout->num);
	mutex_unlock(&sets->base->lock);
}

/* A namespace's own owner, though it have the whole device. The initial one is many. */
static bool is_readers(const struct rdmastat_view *view, const struct rdmastat_usage *usage)
{
	return usage->owner.kind == RDMASTAT_OWNER_NETNS &&
	       usage->owner.id == view->net->net_cookie;
}

/* All that rdmastat_snapshot_port() shows. */
void rdmastat_refresh_port_records(const struct rdmastat_view *view)
{
	rdmastat_refresh_ports(view);
	rdmastat_refresh_meters(view, is_readers);
}

static struct rdma_hw_stats *stats_of_port(const struct rdmastat_sets *sets, u32 num)
{
	const struct rdmastat_port *port = sets->ports[num].port;
	struct rdma_hw_stats *stats;
	unsigned int i;

	if (rdmastat_only_stock_can_sum(sets, num))
		return rdmastat_stats_alloc(NULL, 0);

	stats = rdmastat_stats_alloc(port->layout->descs, port->layout->num);
	for (i = 0; stats && i < port->layout->num; i++) {
		if (!rdmastat_port_enabled(port, i) ||
		    !rdmastat_sum_port(sets, num, i, &stats->value[i]))
			__set_bit(i, stats->is_disabled);
		else if (i < port->layout->num_driver)
			stats->value[i] += rdmastat_stock_port_history(&port->stock, i);
	}
	rdmastat_layout_hide_rare(port->layout, stats);
	return stats;
}

/*
 * Optional counters are left out, since not every set counts them. While a QP is
 * uncounted there are none at all, unless the reader is told that they are @lower_bounds.
 */
struct rdma_hw_stats *rdmastat_stats_of_usage(const struct rdmastat_sets *sets, u32 port,
					      const struct rdmastat_usage *usage,
					      bool lower_bounds)
{
	const struct rdmastat_port_usage *part = usage ? &usage->ports[port] : NULL;
	const struct rdmastat_layout *layout = sets->ports[port].layout;
	struct rdma_hw_stats *stats;
	unsigned int i;

	if (!sets->ports[port].layout_exact || (part && part->uncounted_qps && !lower_bounds))
		return rdmastat_stats_alloc(NULL, 0);

	stats = rdmastat_stats_alloc(layout->descs, layout->num);
	for (i = 0; stats && i < layout->num; i++)
		if (layout->slots[i].absent || rdmastat_layout_optional(layout, i) ||
		    !rdmastat_sum_usage(sets, part, i, &stats->value[i]))
			__set_bit(i, stats->is_disabled);
	rdmastat_layout_hide_rare(layout, stats);
	return stats;
}

/* The host sees the whole of a port, and any other namespace its own part. */
int rdmastat_snapshot_port(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			   struct rdmastat_record *record)
{
	bool host = rdmastat_view_is_host(view);
	struct rdmastat_sets *sets = view->sets;
	const struct rdmastat_usage *own;
	int err = 0;

	if (!cursor->id && (!host || !sets->ports[0].port->layout->num))
		cursor->id = 1;
	if (cursor->id >= sets->base->num_ports)
		return -ENOENT;

	record->port = cursor->id;
	mutex_lock(&sets->base->lock);
	own = rdmastat_usage_find(sets->usages, view->net);
	if (host)
		record->stats = stats_of_port(sets, record->port);
	else
		record->stats = rdmastat_stats_of_usage(sets, record->port, own, false);
	if (is_readers(view, sets->usages->host))
		err = rdmastat_record_set_traffic(sets, record->port, sets->usages->host, record);
	else if (!host)
		err = rdmastat_record_set_traffic(sets, record->port, own, record);
	mutex_unlock(&sets->base->lock);
	return record->stats ? err : -ENOMEM;
}

/* The counters that the port of @view has, each with 1 if it is on. */
struct rdma_hw_stats *rdmastat_snapshot_switches(const struct rdmastat_view *view)
{
	const struct rdmastat_port *port = view->sets->ports[view->port].port;
	struct rdma_hw_stats *stats = rdmastat_stats_alloc(port->layout->descs, port->layout->num);
	unsigned int i;

	mutex_lock(&port->base->lock);
	for (i = 0; stats && i < port->layout->num; i++) {
		const struct rdmastat_slot *slot = &port->layout->slots[i];
		bool rare = i >= port->layout->num_driver && rdmastat_slot_has(slot, RDMASTAT_RARE);

		__assign_bit(i, stats->is_disabled, slot->absent || rare);
		stats->value[i] = rdmastat_port_enabled(port, i);
	}
	mutex_unlock(&port->base->lock);
	return stats;
}

/* In netlink, as nests of a name and a number. */
static size_t size_of(const struct rdma_stat_desc *descs, unsigned int num)
{
	size_t size = num * nla_total_size(NLA_HDRLEN + nla_total_size(sizeof(u64)));

	while (num--)
		size += nla_total_size(strlen(descs[num].name ?: "") + 1);
	return size;
}

/* The most that the counters of one record take. */
size_t rdmastat_snapshot_size(const struct rdmastat_view *view)
{
	const struct rdmastat_port_sets *of_port;
	size_t most = 0;

	rdmastat_for_each_port_sets(of_port, view->sets)
		most = max(most, size_of(of_port->port->layout->descs, of_port->port->layout->num));
	return most + size_of(rdmastat_traffic_descs, RDMASTAT_NUM_TRAFFIC);
}

static struct rdmastat_set *next_set(const struct rdmastat_view *view,
				     struct rdmastat_cursor *cursor)
{
	struct rdmastat_set *set = rdmastat_set_from(view->sets, cursor->id);

	while (set &&
	       !(rdmastat_set_visible(set, view) && rdmastat_view_has_port(view, set->key.port)))
		set = rb_entry_safe(rb_next(&set->id_node), struct rdmastat_set, id_node);
	if (set && set->id != cursor->id)
		*cursor = (struct rdmastat_cursor){ .id = set->id };
	return set;
}

/* Auto mode groups by thread, and users know of processes. */
static void copy_creator(struct pid *thread, struct rdmastat_record *record)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(thread, PIDTYPE_PID);
	record->pid = pid_vnr(task ? task_tgid(task) : thread);
	record->set.thread = pid_vnr(thread);
	rcu_read_unlock();
}

static int copy_set(const struct rdmastat_set *set, u32 first_qpn, u32 max_qpns,
		    struct rdmastat_record *record)
{
	const struct rdmastat_layout *layout = rdmastat_set_port(set)->layout;
	unsigned int i;

	max_qpns = min(max_qpns, set->num_qps);
	record->qpns = kvmalloc_array(max_qpns, sizeof(u32), GFP_NOIO);
	record->stats = rdmastat_stats_alloc(layout->descs, layout->num);
	if (!record->qpns || !record->stats)
		return -ENOMEM;

	rdmastat_record_set_owner(record, &set->key.usage->owner);
	record->port = set->key.port;
	record->id = set->id;
	record->set.grouping = set->key.grouping;
	if (set->key.grouping.mode.mask & RDMA_COUNTER_MASK_PID)
		copy_creator(set->creator, record);
	record->num_qps = set->num_qps;
	record->num_qpns = rdmastat_qps_of_set(set, first_qpn, record->qpns, max_qpns);
	for (i = 0; i < layout->num; i++)
		if (!rdmastat_sum_set(set, i, &record->stats->value[i]))
			__set_bit(i, record->stats->is_disabled);
	rdmastat_layout_hide_rare(layout, record->stats);
	return 0;
}

int rdmastat_snapshot_set(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			  struct rdmastat_record *record)
{
	const struct rdmastat_set *set;
	int err;

	mutex_lock(&view->sets->base->lock);
	set = next_set(view, cursor);
	err = set ? copy_set(set, cursor->qpn, view->max_qpns, record) : -ENOENT;
	mutex_unlock(&view->sets->base->lock);
	return err;
}
