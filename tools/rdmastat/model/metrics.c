// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/health.h"
#include "model/metrics.h"

#define NAME_SIZE	128

struct builder {
	struct obstack *arena;
	struct metric *list, *by_name;
	/* Those of the next series. */
	struct labels *labels;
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

static void add_label(struct builder *b, const char *name, const char *value)
{
	b->labels->each[b->labels->num].name = name;
	b->labels->each[b->labels->num++].value = value;
}

static void start_labels(struct builder *b, const char *device, uint32_t port)
{
	b->labels = arena_new(b->arena, struct labels);
	add_label(b, "device", device);
	if (port)
		add_label(b, "port", arena_printf(b->arena, "%u", port));
}

/* Names and inodes are reused, and may clash. The cookie keeps series apart. */
static void start_netns_labels(struct builder *b, const struct record *record)
{
	char text[OWNER_NAME_SIZE];

	start_labels(b, record->ifname, record->key.port);
	add_label(b, "netns", arena_printf(b->arena, "%s", owner_netns_name(text, &record->owner)));
	add_label(b, "cookie", arena_printf(b->arena, "%ju", record->owner.cookie));
}

/* Of another driver's counter we do not even know whether it can fall. */
static void add_values(struct builder *b, const char *scope, const struct record *record)
{
	char name[NAME_SIZE];

	for_each_value(value, record) {
		const struct counter_info *info = value->counter->info;
		bool counts = info && info->kind != KIND_GAUGE;

		snprintf(name, sizeof(name), "rdmastat_%s_%s%s", scope, value->counter->name,
			 counts ? "_total" : "");
		for (char *c = name; *c; c++)
			if (!isalnum((unsigned char)*c))
				*c = '_';
		if (info)
			add(b, counts ? "counter" : "gauge", name, value->total, info->meaning);
		else
			add(b, "untyped", name, value->total, "A counter of the device's driver.");
	}
}

static void add_netns(struct builder *b, const struct record *record)
{
	start_netns_labels(b, record);
	add_values(b, "netns", record);
	add(b, "gauge", "rdmastat_netns_qps", record->qps,
	    "The namespace's QPs that are counted.");
	add(b, "gauge", "rdmastat_netns_uncounted_qps", record->netns.uncounted_qps,
	    "The namespace's QPs that have no set.");
	add(b, "counter", "rdmastat_netns_missed_binds_total", record->netns.missed_binds,
	    "The namespace's QPs that found no set.");

	start_netns_labels(b, record);
	if (record->owner.comm)
		add_label(b, "comm", record->owner.comm);
	if (record->owner.cgroup)
		add_label(b, "cgroup", record->owner.cgroup);
	add(b, "gauge", "rdmastat_netns_info", 1, "The oldest process in the namespace.");
}

static void add_family(struct builder *b, const struct device *device, const struct family *family)
{
	start_labels(b, device->ifname, family->port);
	add_label(b, "family", family->name);
	add(b, "gauge", "rdmastat_family_stale", family_is_stale(family),
	    "Whether firmware refuses or ignores the family's query.");
	if (family->has_age)
		add(b, "gauge", "rdmastat_family_age_seconds", family->age_ms,
		    "The age of the family's oldest value.")->milli = true;
	if (family->has_counts) {
		add(b, "counter", "rdmastat_family_commands_total", family->commands,
		    "Queries sent for the family.");
		add(b, "counter", "rdmastat_family_errors_total", family->errors,
		    "Queries for the family that failed.");
	}
}

static void add_device(struct builder *b, const struct device *device)
{
	start_labels(b, device->ifname, 0);
	add(b, "gauge", "rdmastat_healthy", !device->problems,
	    "Whether rdmastat status finds nothing wrong with the device.");
	if (device->has_sets) {
		add(b, "gauge", "rdmastat_sets", device->sets, "Counter sets in use.");
		add(b, "gauge", "rdmastat_sets_limit", device->max_sets,
		    "The most counter sets that the device can have.");
	}
	if (device->has_missed_binds)
		add(b, "counter", "rdmastat_missed_binds_total", device->missed_binds,
		    "QPs of other namespaces that found no set.");

	start_labels(b, device->ifname, 0);
	add_label(b, "provider", device->provider ?: "none");
	add(b, "gauge", "rdmastat_provider_info", 1, "Which provider reads the device.");

	for_each(const struct family, family, device->families)
		add_family(b, device, family);
}

/* They are in the arena of @sample, whose problems have been found. */
const struct metric *metrics_of(struct sample *sample, bool loaded)
{
	struct builder b = { .arena = &sample->arena };

	b.labels = arena_new(b.arena, struct labels);
	add(&b, "gauge", "rdmastat_up", loaded, "Whether the rdmastat module is loaded.");
	for_each(const struct record, port, sample->records[RECORD_PORT]) {
		start_labels(&b, port->ifname, port->key.port);
		add_values(&b, port->key.port ? "port" : "device", port);
	}
	for_each(const struct record, netns, sample->records[RECORD_NETNS])
		add_netns(&b, netns);
	for_each(const struct device, device, sample->devices)
		add_device(&b, device);

	HASH_CLEAR(hh, b.by_name);
	return b.list;
}
