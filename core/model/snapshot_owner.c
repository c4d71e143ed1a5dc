// SPDX-License-Identifier: GPL-2.0
/* Copies of what owners have used, for netlink. */
#include <linux/slab.h>

#include "meter.h"
#include "set_default.h"
#include "snapshot.h"
#include "snapshot_owner.h"
#include "sum.h"

static bool matches(const struct rdmastat_owner_filter *filter, const struct rdmastat_owner *owner)
{
	return !filter->one || (owner->kind == filter->kind && owner->id == filter->id);
}

/* A namespace that has a device to itself is not told who had it before. */
bool rdmastat_view_knows(const struct rdmastat_view *view, const struct rdmastat_owner *owner)
{
	return matches(&view->owners, owner) &&
	       (rdmastat_sees_node(view->net) || owner->cookie == view->net->net_cookie);
}

static bool owner_wanted(const struct rdmastat_view *view, const struct rdmastat_usage *usage)
{
	if (!rdmastat_view_knows(view, &usage->owner))
		return false;
	if (!rdmastat_usage_retired(usage))
		return true;

	return usage->owner.kind != RDMASTAT_OWNER_HOST &&
	       (u64)ktime_ms_delta(ktime_get_boottime(), usage->retired_at) < view->owners.since_ms;
}

static bool netns_wanted(const struct rdmastat_view *view, const struct rdmastat_usage *usage)
{
	return usage->owner.kind == RDMASTAT_OWNER_NETNS && !usage->whole_port &&
	       !rdmastat_usage_retired(usage) && rdmastat_view_sees(view, &usage->owner);
}

static void refresh_one_unlocks(const struct rdmastat_view *view, u32 port)
{
	struct rdmastat_sets *sets = view->sets;
	struct rdmastat_refresh refresh = rdmastat_port_refresh(sets->ports[port].port, view);
	struct rdmastat_owner owner = { .kind = view->owners.kind, .id = view->owners.id };
	const struct rdmastat_usage *usage = rdmastat_usage_of_owner(sets->usages, &owner);

	if (usage && owner_wanted(view, usage))
		rdmastat_sum_refresh_sets_unlocks(sets, port, &refresh, &owner);
}

void rdmastat_refresh_owners(const struct rdmastat_view *view)
{
	struct rdmastat_sets *sets = view->sets;
	bool whole = !view->owners.one || owner_wanted(view, sets->usages->host);
	bool counters = !view->owners.no_counters;
	u32 i;

	if (counters && whole)
		rdmastat_refresh_ports(view);
	if (counters && whole && !rdmastat_sets_in_hardware(sets) && rdmastat_view_is_host(view)) {
		rdmastat_refresh_sets(view);
		rdmastat_default_sets_read(sets);
	}

	mutex_lock(&sets->base->lock);
	rdmastat_usages_reap(sets->usages);
	for (i = 1; counters && !whole && i < sets->base->num_ports; i++)
		refresh_one_unlocks(view, i);
	mutex_unlock(&sets->base->lock);
	if (counters)
		rdmastat_refresh_meters(view, owner_wanted);
}

void rdmastat_refresh_namespaces(const struct rdmastat_view *view)
{
	rdmastat_refresh_sets(view);
	rdmastat_refresh_meters(view, netns_wanted);
}

/* Gauges cannot be shared out, and optional counters start again when they are switched. */
static bool is_divisible(const struct rdmastat_port *port, unsigned int index)
{
	const struct rdmastat_counter *counter = port->layout->slots[index].counter;

	return rdmastat_port_enabled(port, index) &&
	       !rdmastat_layout_optional(port->layout, index) &&
	       !(counter && (counter->flags & RDMASTAT_GAUGE));
}

static bool sum_whole_port(const struct rdmastat_sets *sets, u32 port,
			   const struct rdmastat_usage *usage, unsigned int index, u64 *sum)
{
	const u64 *history = usage->ports[port].history;

	if (usage == sets->usages->host)
		return rdmastat_sum_host(sets, port, index, sum);

	*sum = history ? history[index] : 0;
	return history && test_bit(index, sets->ports[port].port->totals.known);
}

static struct rdma_hw_stats *stats_of_host(const struct rdmastat_sets *sets, u32 num,
					   const struct rdmastat_usage *usage)
{
	const struct rdmastat_port *port = sets->ports[num].port;
	struct rdma_hw_stats *stats;
	unsigned int i;

	if (rdmastat_only_stock_can_sum(sets, num))
		return rdmastat_stats_alloc(NULL, 0);

	stats = rdmastat_stats_alloc(port->layout->descs, port->layout->num);
	for (i = 0; stats && i < port->layout->num; i++)
		if (!is_divisible(port, i) ||
		    !sum_whole_port(sets, num, usage, i, &stats->value[i]))
			__set_bit(i, stats->is_disabled);
	rdmastat_layout_hide_rare(port->layout, stats);
	return stats;
}

static int copy_usage(const struct rdmastat_view *view, u32 port,
		      const struct rdmastat_usage *usage, struct rdmastat_record *record,
		      bool lower_bounds)
{
	const struct rdma_hw_stats *files = rdmastat_port_stats(view->sets->ports[port].port);
	const struct rdmastat_set *set;

	rdmastat_record_set_owner(record, &usage->owner);
	record->port = port;
	record->usage.uncounted_qps = usage->ports[port].uncounted_qps;
	record->usage.missed_binds = usage->ports[port].missed_binds;
	record->usage.started = usage->started;
	record->usage.ended = usage->ended;
	record->usage.whole_port = usage->whole_port;
	record->usage.lifespan_ms = jiffies_to_msecs(READ_ONCE(files->lifespan));
	record->usage.has_failures = usage->ports[port].failures;
	if (record->usage.has_failures)
		memcpy(record->usage.failures, usage->ports[port].failures,
		       sizeof(record->usage.failures));
	list_for_each_entry(set, &usage->ports[port].sets, usage_node) {
		record->usage.sets += rdmastat_set_in_use(set);
		record->num_qps += set->num_qps;
	}

	if (view->owners.no_counters)
		record->stats = rdmastat_stats_alloc(NULL, 0);
	else if (usage->whole_port)
		record->stats = stats_of_host(view->sets, port, usage);
	else
		record->stats = rdmastat_stats_of_usage(view->sets, port, usage, lower_bounds);
	if (!record->stats)
		return -ENOMEM;
	if (view->owners.no_counters)
		return 0;
	return rdmastat_record_set_traffic(view->sets, port, usage, record);
}

/* Other namespaces are not told where the host has put them. */
int rdmastat_record_set_identity(const struct rdmastat_view *view,
				 const struct rdmastat_identity *identity,
				 struct rdmastat_record *record)
{
	if (!identity)
		return 0;

	record->identity = kmemdup(identity, sizeof(*identity), GFP_NOIO);
	if (!record->identity)
		return -ENOMEM;
	if (!rdmastat_sees_node(view->net))
		record->identity->name[0] = '\0';
	return 0;
}

/* The host's comes first, whatever its kind, as id 0 of the first kind. */
static struct rdmastat_usage *next_of_port(const struct rdmastat_view *view,
					   struct rdmastat_cursor *cursor,
					   rdmastat_wanted_fn *wanted)
{
	struct rdmastat_usages *usages = view->sets->usages;
	struct rdmastat_usage *usage;

	if (!cursor->kind && !cursor->id && wanted(view, usages->host))
		return usages->host;

	for (; cursor->kind <= RDMASTAT_OWNER_MAX; cursor->kind++, cursor->id = 0)
		xa_for_each_start(&usages->by_id[cursor->kind], cursor->id, usage, cursor->id)
			if (wanted(view, usage))
				return usage;
	return NULL;
}

static int snapshot(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
		    struct rdmastat_record *record, bool as_owner)
{
	rdmastat_wanted_fn *wanted = as_owner ? owner_wanted : netns_wanted;
	struct rdmastat_base *base = view->sets->base;
	const struct rdmastat_usage *usage = NULL;
	int err;

	cursor->port = cursor->port ?: 1;
	mutex_lock(&base->lock);
	while (cursor->port < base->num_ports && !(usage = next_of_port(view, cursor, wanted)))
		*cursor = (struct rdmastat_cursor){ .port = cursor->port + 1 };
	err = usage ? copy_usage(view, cursor->port, usage, record, as_owner) : -ENOENT;
	if (!err && as_owner)
		err = rdmastat_record_set_identity(view, READ_ONCE(usage->identity), record);
	mutex_unlock(&base->lock);
	return err;
}

int rdmastat_snapshot_owner(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			    struct rdmastat_record *record)
{
	return snapshot(view, cursor, record, true);
}

int rdmastat_snapshot_netns(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			    struct rdmastat_record *record)
{
	return snapshot(view, cursor, record, false);
}
