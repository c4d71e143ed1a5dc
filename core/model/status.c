// SPDX-License-Identifier: GPL-2.0
/*
 * How the values of a device stand. Another namespace learns that of its own, and
 * nothing of what others do.
 */
#include "flow.h"
#include "meter.h"
#include "metering.h"
#include "snapshot_qp.h"
#include "status.h"

#define NO_QUERIES	{ .state = RDMASTAT_STATE_OFF, .oldest = KTIME_MAX }

static void add_family(struct rdmastat_status *status, const char *name,
		       const struct rdmastat_health *health,
		       const struct rdmastat_query_stats *stats)
{
	status->families[status->num_families++] = (struct rdmastat_family_status){
		.name = name,
		.health = *health,
		.sent = atomic64_read(&stats->sent),
		.failed = stats->failed,
	};
}

static void add_port_families(const struct rdmastat_port *port, struct rdmastat_status *status)
{
	unsigned long in_use = rdmastat_port_queries_of(port, 0, port->layout->num);
	unsigned int i;

	for (i = 0; i < port->num_queries; i++) {
		const struct rdmastat_port_query *query = &port->queries[i];
		struct rdmastat_health health = NO_QUERIES;

		if (in_use & BIT(i))
			rdmastat_query_assess(&query->query, &health);
		else if (!query->family)
			continue;
		add_family(status, rdmastat_port_query_name(query), &health, &query->stats);
	}
}

static void add_link_families(const struct rdmastat_link *link, struct rdmastat_status *status)
{
	unsigned long parts = rdmastat_link_parts(link);
	unsigned int i;

	for_each_set_bit(i, &parts, RDMASTAT_LINK_PARTS) {
		const struct rdmastat_link_query *query = &link->queries[i];
		struct rdmastat_health health = NO_QUERIES;

		if (query->answered || !query->refusals)
			rdmastat_query_assess(&query->query, &health);
		add_family(status, rdmastat_link_part_names[i], &health, &query->stats);
	}
}

static void add_set_family(const struct rdmastat_view *view,
			   const struct rdmastat_port_sets *of_port, struct rdmastat_status *status)
{
	struct rdmastat_health health = NO_QUERIES;
	const struct rdmastat_set *set;

	list_for_each_entry(set, &of_port->list, port_node)
		if (rdmastat_view_sees(view, &set->key.usage->owner))
			rdmastat_query_assess(&set->query, &health);
	add_family(status, "sets", &health, &of_port->stats);
}

static void add_meter_family(const struct rdmastat_view *view, u32 port,
			     struct rdmastat_status *status)
{
	const struct rdmastat_port_meters *of_port = rdmastat_port_meters(view->qps, port);
	struct rdmastat_health health = NO_QUERIES;
	const struct rdmastat_meter *meter;

	rdmastat_status_of_metering(view, port, status);
	if (!of_port->on)
		return;

	list_for_each_entry(meter, &of_port->list, node)
		if (rdmastat_view_sees(view, &meter->usage->owner))
			rdmastat_query_assess(&meter->query, &health);
	add_family(status, "bytes", &health, &of_port->stats);
}

static void add_usage(const struct rdmastat_view *view, const struct rdmastat_usage *usage,
		      struct rdmastat_status *status)
{
	u64 missed = 0, uncounted = 0;
	u32 i;

	if (rdmastat_usage_retired(usage) || !rdmastat_view_sees(view, &usage->owner))
		return;

	for (i = 0; i < usage->num_ports; i++) {
		missed += usage->ports[i].missed_binds;
		uncounted += usage->ports[i].uncounted_qps;
	}
	status->missed_binds += missed;

	/* The host and the kernel's users never end, so their past is not held against them. */
	if (usage->whole_port || usage->owner.kind == RDMASTAT_OWNER_KERNEL)
		status->incomplete_jobs += !!uncounted;
	else if (usage->owner.kind == RDMASTAT_OWNER_CGROUP)
		status->incomplete_jobs += missed || uncounted;
	else
		status->incomplete_netns += missed || uncounted;
}

static void add_set_use(const struct rdmastat_view *view, struct rdmastat_status *status)
{
	const struct rdmastat_sets *sets = view->sets;
	const struct rdmastat_usage *usage;
	unsigned int kind;
	unsigned long id;

	status->has_sets = true;
	add_usage(view, sets->usages->host, status);
	rdmastat_for_each_usage(usage, sets->usages, kind, id)
		add_usage(view, usage, status);

	if (status->for_host) {
		status->missed_binds = sets->usages->missed_binds;
		status->sets = sets->count;
		status->max_sets = rdmastat_sets_max(sets);
	}
}

static void add_device(const struct rdmastat_view *view, struct rdmastat_status *status)
{
	const struct rdmastat_base *base = view->sets->base;
	struct rdmastat_health health = NO_QUERIES;

	status->provider = base->provider.ops ? base->provider.ops->name : "generic";
	strscpy(status->declined, base->provider.declined, sizeof(status->declined));
	status->decline_error = base->provider.decline_error;
	status->faults = atomic_read(&base->faults) | atomic_read(&base->provider.faults);
	status->ignores_direct = base->provider.ops && base->provider.attachment.ignores_direct;
	status->gap_ms = base->gap_ms;
	status->function = rdmastat_function_of(base->ibdev);
	status->resets = base->resets;
	status->reset_at = base->reset_at;
	rdmastat_status_of_watch(view, status);
	if (view->sets->backend)
		add_set_use(view, status);
	if (view->flows)
		add_family(status, "flows", &health, rdmastat_flows_assess(view, &health));
}

int rdmastat_snapshot_status(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			     struct rdmastat_record *record)
{
	struct rdmastat_status *status = &record->status;
	struct rdmastat_sets *sets = view->sets;

	if (cursor->id >= sets->base->num_ports)
		return -ENOENT;

	record->port = cursor->id;
	status->for_host = rdmastat_view_is_host(view);

	mutex_lock(&sets->base->lock);
	if (status->for_host)
		add_port_families(sets->ports[record->port].port, status);
	if (!record->port)
		add_device(view, status);
	else if (sets->backend)
		add_set_family(view, &sets->ports[record->port], status);
	if (record->port)
		add_meter_family(view, record->port, status);
	if (status->for_host)
		add_link_families(&sets->ports[record->port].port->link, status);
	mutex_unlock(&sets->base->lock);
	return 0;
}
