// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <uapi/rdmastat.h>

#include "model/causes.h"
#include "model/failures.h"
#include "model/health.h"
#include "model/link.h"
#include "model/metrics.h"

#define NAME_SIZE	128
#define MAX_PEERS	16

enum fixed_metric {
#define METRIC(name, ...)	METRIC_##name,
#include "model/metrics.def"
#undef METRIC
};

static const struct {
	const char *name, *type, *help;
} fixed_metrics[] = {
#define METRIC(name, type, help, ...)	{ "rdmastat_" #name, type, help },
#include "model/metrics.def"
#undef METRIC
};

struct builder {
	const struct sample *sample;
	struct obstack *arena;
	struct metric *list, *by_name;
	/* Those of the next series. */
	struct labels *labels;
	/* Whether an owner has series that are zero. */
	bool zeros;
};

static struct series *add(struct builder *b, const char *type, const char *name, uint64_t value,
			  const char *help)
{
	struct series *series = arena_new(b->arena, struct series);
	struct metric *metric;

	HASH_FIND_STR(b->by_name, name, metric);
	if (!metric) {
		metric = arena_new(b->arena, struct metric);
		metric->name = arena_printf(b->arena, "%s", name);
		metric->type = type;
		metric->help = help;
		HASH_ADD_KEYPTR(hh, b->by_name, metric->name, strlen(name), metric);
		DL_APPEND(b->list, metric);
	}
	series->labels = b->labels;
	series->value = value;
	DL_APPEND(metric->series, series);
	return series;
}

static struct series *add_fixed(struct builder *b, enum fixed_metric which, uint64_t value)
{
	return add(b, fixed_metrics[which].type, fixed_metrics[which].name, value,
		   fixed_metrics[which].help);
}

static void add_of_owner(struct builder *b, enum fixed_metric which, uint64_t value)
{
	if (value || b->zeros)
		add_fixed(b, which, value);
}

static void add_label(struct builder *b, const char *name, const char *value)
{
	b->labels->each[b->labels->num].name = name;
	b->labels->each[b->labels->num++].value = value;
}

static void add_number_label(struct builder *b, const char *name, uint64_t number)
{
	add_label(b, name, arena_printf(b->arena, "%ju", number));
}

static void start_labels(struct builder *b, uint32_t ifindex, uint32_t port)
{
	const struct device *device = sample_find_device(b->sample, ifindex);

	b->labels = arena_new(b->arena, struct labels);
	add_label(b, "device", device->ifname);
	if (device->elsewhere)
		add_number_label(b, "ifindex", ifindex);
	if (port)
		add_number_label(b, "port", port);
}

/* Names and inodes are reused, and may clash. The cookie keeps series apart. */
static void start_netns_labels(struct builder *b, const struct record *record)
{
	const struct identity *identity = record->owner.identity;
	char text[OWNER_NAME_SIZE];

	start_labels(b, record->key.ifindex, record->key.port);
	add_label(b, "netns", identity ? identity->netns :
			      arena_printf(b->arena, "%s", owner_netns_name(text, &record->owner)));
	add_number_label(b, "cookie", record->owner.cookie);
}

/* A name can be learnt late, so only the series that tells the names has it. */
static void start_owner_labels(struct builder *b, const struct record *record)
{
	start_labels(b, record->key.ifindex, record->key.port);
	add_label(b, "kind", owner_kind_name(record->owner.identity));
	add_number_label(b, "id", record->owner.identity->id);
}

static void add_value(struct builder *b, const char *type, const char *scope, const char *suffix,
		      const struct value *value)
{
	const struct counter_info *info = value->counter->info;
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "rdmastat_%s_%s%s", scope, value->counter->name, suffix);
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	add(b, type, name, value->total,
	    info ? info->meaning : "A counter of the device's driver.");
}

static void add_values(struct builder *b, const char *scope, const struct record *record)
{
	for_each_value(value, record) {
		const struct counter_info *info = value->counter->info;

		if (!value->total && !b->zeros && record->kind != RECORD_PORT)
			continue;
		if (counter_is(value->counter, KIND_GAUGE)) {
			add_value(b, "gauge", scope, "", value);
			continue;
		}
		if (info)
			add_value(b, "counter", scope, "_total", value);
		if (value->counter->untyped)
			add_value(b, "untyped", scope, "", value);
	}
}

static void add_link_value(struct builder *b, const struct record *link, const struct value *value)
{
	const struct record *port = sample_find(b->sample, RECORD_PORT, &link->key);
	const char *name = value->counter->name;

	start_labels(b, link->key.ifindex, link->key.port);
	/* A driver may have one of these names among its own counters. */
	if (!strcmp(name, LINK_TX_BYTES) || !strcmp(name, LINK_RX_BYTES))
		add(b, "counter", arena_printf(b->arena, "rdmastat_%s_total", name), value->total,
		    value->counter->info->meaning);
	else if (!port || !record_value(port, name, 0))
		add_value(b, "counter", "port", "_total", value);
	if (!value->saturated)
		return;

	start_labels(b, link->key.ifindex, link->key.port);
	add_label(b, "counter", name);
	add_fixed(b, METRIC_link_counter_saturated, 1);
}

static void add_link(struct builder *b, const struct record *record)
{
	const struct link *link = record->link;

	for_each_value(value, record)
		add_link_value(b, record, value);

	start_labels(b, record->key.ifindex, record->key.port);
	if (link->has_state) {
		add_fixed(b, METRIC_link_up, link_is_active(link));
		add_fixed(b, METRIC_link_lost, link->lost);
	}
	if (link_has_rate(link))
		add_fixed(b, METRIC_link_rate_bytes_per_second, link->mbps * 125000ULL);

	start_labels(b, record->key.ifindex, record->key.port);
	add_label(b, "link_layer", link_layer_name(link));
	if (link->netdev)
		add_label(b, "netdev", link->netdev);
	if (link->pci)
		add_label(b, "pci", link->pci);
	add_fixed(b, METRIC_link_info, 1);
}

static void add_netns(struct builder *b, const struct record *record)
{
	start_netns_labels(b, record);
	add_values(b, "netns", record);
	add_of_owner(b, METRIC_netns_qps, record->qps);
	add_of_owner(b, METRIC_netns_uncounted_qps, record->usage.uncounted_qps);
	add_of_owner(b, METRIC_netns_missed_binds_total, record->usage.missed_binds);

	start_netns_labels(b, record);
	if (record->owner.comm)
		add_label(b, "comm", record->owner.comm);
	if (record->owner.cgroup)
		add_label(b, "cgroup", record->owner.cgroup);
	add_fixed(b, METRIC_netns_info, 1);
}

static void add_job(struct builder *b, const struct record *record)
{
	const struct identity *identity = record->owner.identity;

	start_labels(b, record->key.ifindex, record->key.port);
	if (identity->kind == RDMASTAT_OWNER_KERNEL) {
		add_label(b, "module", identity->name);
	} else {
		add_label(b, "cgroup", identity->cgroup ?: "");
		add_number_label(b, "id", identity->id);
	}
	add_values(b, owner_kind_name(identity), record);
}

/* It has none while its counts are unknown. */
static void add_errors(struct builder *b, const struct record *record)
{
	uint64_t errors = 0;
	bool known = false;

	for_each_value(value, record) {
		if (counter_is(value->counter, KIND_ERROR)) {
			errors += value->total;
			known = true;
		}
	}
	if (known)
		add_fixed(b, METRIC_owner_errors_total, errors);
}

static void add_owner(struct builder *b, const struct record *record)
{
	const struct identity *identity = record->owner.identity;
	struct name names[MAX_NAMES];
	size_t num = names_list(identity, names);

	if (identity->kind == RDMASTAT_OWNER_NETNS)
		add_netns(b, record);
	else
		add_job(b, record);

	start_owner_labels(b, record);
	add_errors(b, record);
	add_of_owner(b, METRIC_owner_uncounted_qps, record->usage.uncounted_qps);
	add_fixed(b, METRIC_owner_start_time_seconds, identity->started)->milli = true;
	if (identity->exited)
		add_fixed(b, METRIC_owner_end_time_seconds, identity->ended)->milli = true;

	start_owner_labels(b, record);
	add_label(b, "owner", identity->name);
	for (size_t i = 0; i < num; i++)
		add_label(b, names[i].key, names[i].value);
	add_fixed(b, METRIC_owner_info, 1);
}

static void add_failures(struct builder *b, const struct record *owner)
{
	for (int i = 0; owner->usage.failures && i < RDMASTAT_NUM_CAUSES; i++) {
		if (!owner->usage.failures[i])
			continue;
		start_owner_labels(b, owner);
		add_label(b, "cause", cause_of(i)->info.name);
		add_fixed(b, METRIC_owner_qp_failures_total, owner->usage.failures[i]);
	}
}

static void add_peer(struct builder *b, const struct device *device, const char *peer,
		     unsigned int connections)
{
	start_labels(b, device->ifindex, 0);
	add_label(b, "peer", peer);
	add_fixed(b, METRIC_peer_qp_failures, connections);
}

/* The worst few peers have a series each, and the rest share one. */
static void add_peers(struct builder *b, const struct device *device)
{
	struct endpoints peers = { .arena = b->arena };
	unsigned int named = 0, rest = 0;

	for_each(const struct record, failure, b->sample->records[RECORD_FAILURE]) {
		if (failure->key.ifindex != device->ifindex)
			continue;
		if (failure->connection->peer)
			endpoints_add(&peers, failure->connection->peer, "", NULL);
		else
			rest++;
	}
	endpoints_rank(&peers);
	for_each_endpoint(peer, &peers) {
		if (named++ < MAX_PEERS)
			add_peer(b, device, peer->address, peer->connections);
		else
			rest += peer->connections;
	}
	if (rest)
		add_peer(b, device, "other", rest);
	endpoints_free(&peers);
}

/* A namespace that has not used a device would show zeros, which are not the node's. */
static bool is_blind_to(const struct sample *sample, uint32_t ifindex)
{
	if (!sample->caller.known || sample->caller.sees_node)
		return false;

	for_each(const struct record, record, sample->records[RECORD_OWNER])
		if (record->key.ifindex == ifindex)
			return false;
	return true;
}

static void add_family(struct builder *b, const struct device *device, const struct family *family)
{
	start_labels(b, device->ifindex, family->port);
	add_label(b, "family", family->name);
	add_fixed(b, METRIC_family_stale, family_is_stale(family));
	if (family->has_age)
		add_fixed(b, METRIC_family_age_seconds, family->age_ms)->milli = true;
	if (family->has_counts) {
		add_fixed(b, METRIC_family_commands_total, family->commands);
		add_fixed(b, METRIC_family_errors_total, family->errors);
	}
}

static void add_health(struct builder *b, const struct device *device)
{
	add_fixed(b, METRIC_healthy, !device->problems && !is_blind_to(b->sample, device->ifindex));
}

/* Another device may have taken the name of one that has vanished. */
static void add_function(struct builder *b, const struct device *device)
{
	start_labels(b, device->ifindex, 0);
	add_label(b, "function", device->function);
	add_fixed(b, METRIC_vanished, !!device->vanished_at);
	if (device->vanished_at)
		add_health(b, device);
	else
		add_fixed(b, METRIC_resets_total, device->resets);
}

static void add_device(struct builder *b, const struct device *device)
{
	if (device->function)
		add_function(b, device);
	if (device->vanished_at)
		return;

	start_labels(b, device->ifindex, 0);
	add_health(b, device);
	if (device->has_sets) {
		add_fixed(b, METRIC_sets, device->sets);
		add_fixed(b, METRIC_sets_limit, device->max_sets);
	}
	if (device->has_missed_binds)
		add_fixed(b, METRIC_missed_binds_total, device->missed_binds);
	if (device->has_watch && device->watch != RDMASTAT_WATCH_NONE) {
		add_fixed(b, METRIC_qp_failures_dropped_total, device->dropped);
		add_fixed(b, METRIC_unchecked_qps_total, device->unchecked);
	}
	add_peers(b, device);

	start_labels(b, device->ifindex, 0);
	add_label(b, "provider", device->provider ?: "none");
	add_fixed(b, METRIC_provider_info, 1);

	for_each(const struct family, family, device->families)
		add_family(b, device, family);
}

/* They are in the arena of @sample, whose problems have been found. */
const struct metric *metrics_of(struct sample *sample, bool loaded, bool zeros)
{
	struct builder b = { .sample = sample, .arena = &sample->arena, .zeros = zeros };

	b.labels = arena_new(b.arena, struct labels);
	add_fixed(&b, METRIC_up, loaded);
	if (sample->caller.known)
		add_fixed(&b, METRIC_sees_node, sample->caller.sees_node);
	for_each(const struct record, port, sample->records[RECORD_PORT]) {
		if (is_blind_to(sample, port->key.ifindex))
			continue;
		start_labels(&b, port->key.ifindex, port->key.port);
		add_values(&b, port->key.port ? "port" : "device", port);
	}
	for_each(const struct record, link, sample->records[RECORD_LINK])
		add_link(&b, link);
	for_each(const struct record, netns, sample->records[RECORD_NETNS])
		add_netns(&b, netns);
	for_each(const struct record, owner, sample->records[RECORD_OWNER]) {
		if (!record_is_hosts(owner))
			add_owner(&b, owner);
		add_failures(&b, owner);
	}
	for_each(const struct device, device, sample->devices)
		add_device(&b, device);

	HASH_CLEAR(hh, b.by_name);
	return b.list;
}
