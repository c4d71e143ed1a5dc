// SPDX-License-Identifier: GPL-2.0
/* rdmastat metrics: the text format of Prometheus. */
#include <ctype.h>

#include "catalog.h"
#include "rdmastat.h"

#define NAME_SIZE	128

/* A field of a record that is a metric. */
struct field {
	const char *key, *name, *type, *help;
};

static const struct field device_fields[] = {
	{ "healthy", "healthy", "gauge",
	  "Whether rdmastat status finds nothing wrong with the device." },
	{ "sets", "sets", "gauge",
	  "Counter sets in use." },
	{ "max_sets", "sets_limit", "gauge",
	  "The most counter sets that the device can have." },
	{ "missed_binds", "missed_binds_total", "counter",
	  "QPs of other namespaces that found no set." },
	{}
};

static const struct field family_fields[] = {
	{ "stale", "family_stale", "gauge",
	  "Whether firmware refuses or ignores the family's query." },
	{ "age", "family_age_seconds", "gauge",
	  "The age of the family's oldest value." },
	{ "commands", "family_commands_total", "counter",
	  "Queries sent for the family." },
	{ "errors", "family_errors_total", "counter",
	  "Queries for the family that failed." },
	{}
};

static const struct field netns_fields[] = {
	{ "qps", "netns_qps", "gauge",
	  "The namespace's QPs that are counted." },
	{ "uncounted_qps", "netns_uncounted_qps", "gauge",
	  "The namespace's QPs that have no set." },
	{ "missed_binds", "netns_missed_binds_total", "counter",
	  "The namespace's QPs that found no set." },
	{}
};

/* All samples of a metric must stand together, so they are kept by its name. */
static struct json_object *metrics, *by_name;

static void add_sample(const char *name, const char *type, const char *help,
		       struct json_object *labels, struct json_object *value)
{
	struct json_object *sample, *metric = get(by_name, name);

	if (!metric) {
		metric = add(by_name, name, json_object_get(append(metrics, new_object())));
		add_printed(metric, "name", "rdmastat_%s", name);
		add_text(metric, "type", type);
		add_text(metric, "help", help);
		add(metric, "samples", new_array());
	}
	sample = append(get(metric, "samples"), new_object());
	add(sample, "labels", json_object_get(labels));
	add(sample, "value", json_object_is_type(value, json_type_boolean) ?
	    json_object_new_int(json_object_get_int(value)) : json_object_get(value));
}

/* A gauge of our own. Takes over @labels. */
static void add_level(const char *name, const char *help, struct json_object *labels, int level)
{
	struct json_object *value = need(json_object_new_int(level));

	add_sample(name, "gauge", help, labels, value);
	json_object_put(value);
	json_object_put(labels);
}

static void add_fields(const struct field *field, struct json_object *record,
		       struct json_object *labels)
{
	for (; field->key; field++)
		if (get(record, field->key))
			add_sample(field->name, field->type, field->help, labels,
				   get(record, field->key));
}

/* Of another driver's counter we do not even know whether it can fall. */
static void add_counters(const char *scope, struct json_object *record, struct json_object *labels)
{
	char name[NAME_SIZE];

	json_object_object_foreach(get(record, "counters"), counter, value) {
		const struct catalog_entry *entry = catalog_find(counter);
		bool counts = entry && !catalog_is(counter, "gauge");

		if (!filter_wants_counter(counter))
			continue;
		snprintf(name, sizeof(name), "%s_%s%s", scope, counter, counts ? "_total" : "");
		for (char *c = name; *c; c++)
			if (!isalnum((unsigned char)*c))
				*c = '_';
		add_sample(name, counts ? "counter" : entry ? "gauge" : "untyped",
			   entry ? entry->meaning : "A counter of the device's driver.",
			   labels, value);
	}
}

static struct json_object *labels_of(struct json_object *device, struct json_object *port)
{
	struct json_object *labels = new_object();

	add_text(labels, "device", get_text(device, "ifname"));
	if (get_number(port, "port"))
		add_text(labels, "port", get_text(port, "port"));
	return labels;
}

/* Names and inodes are reused, and may clash. The cookie keeps series apart. */
static struct json_object *netns_labels(struct json_object *record)
{
	struct json_object *labels = labels_of(record, record);
	char text[NETNS_NAME_SIZE];

	add_text(labels, "netns", namespace_name(text, record));
	add_text(labels, "cookie", get_text(record, "cookie"));
	return labels;
}

static void add_port(struct json_object *record)
{
	struct json_object *labels = labels_of(record, record);

	add_counters(get_number(record, "port") ? "port" : "device", record, labels);
	json_object_put(labels);
}

static void add_netns(struct json_object *record)
{
	static const char * const owner[] = { "comm", "cgroup", NULL };
	struct json_object *labels = netns_labels(record);

	add_counters("netns", record, labels);
	add_fields(netns_fields, record, labels);
	json_object_put(labels);

	labels = netns_labels(record);
	copy_fields(labels, record, owner);
	add_level("netns_info", "The oldest process in the namespace.", labels, 1);
}

static void add_health(struct json_object *device)
{
	struct json_object *labels = labels_of(device, NULL);

	add_fields(device_fields, device, labels);
	json_object_put(labels);

	labels = labels_of(device, NULL);
	add_text(labels, "provider",
		 get(device, "provider") ? get_text(device, "provider") : "none");
	add_level("provider_info", "Which provider reads the device.", labels, 1);

	for_each(family, get(device, "families")) {
		labels = labels_of(device, family);
		add_text(labels, "family", get_text(family, "name"));
		add_number(family, "stale", health_is_stale(family));
		if (get(family, "age_ms"))
			add_real(family, "age", get_real(family, "age_ms") / 1000);
		add_fields(family_fields, family, labels);
		json_object_put(labels);
	}
}

static void add_each(struct json_object *records, void (*add_one)(struct json_object *record))
{
	for_each(record, records)
		add_one(record);
	json_object_put(records);
}

static void print_labels(struct json_object *labels)
{
	char before = '{';

	json_object_object_foreach(labels, name, value) {
		char *harmless = text_make_harmless(json_object_get_string(value));

		printf("%c%s=\"", before, name);
		for (const char *c = harmless; *c; c++) {
			/* The format has escapes of its own for these two. */
			if (!strncmp(c, "\\x0a", 4) || !strncmp(c, "\\x5c", 4)) {
				fputs(c[2] == '0' ? "\\n" : "\\\\", stdout);
				c += 3;
				continue;
			}
			if (*c == '"' || *c == '\\')
				putchar_unlocked('\\');
			putchar_unlocked(*c);
		}
		putchar('"');
		free(harmless);
		before = ',';
	}
	if (before == ',')
		putchar('}');
}

static void print(struct json_object *metric)
{
	const char *name = get_text(metric, "name");

	printf("# HELP %s %s\n# TYPE %s %s\n", name, get_text(metric, "help"),
	       name, get_text(metric, "type"));
	for_each(sample, get(metric, "samples")) {
		fputs(name, stdout);
		print_labels(get(sample, "labels"));
		printf(" %s\n", get_text(sample, "value"));
	}
}

static int run(const struct command *command, char **words)
{
	bool loaded;

	expect_no_more(words);
	metrics = new_array();
	by_name = new_object();
	loaded = genl_try_sample();
	add_level("up", "Whether the rdmastat module is loaded.", new_object(), loaded);
	if (loaded) {
		add_each(genl_dump(RDMASTAT_CMD_PORT_GET), add_port);
		add_each(genl_dump(RDMASTAT_CMD_NETNS_GET), add_netns);
		add_each(health_gather(), add_health);
	}

	/* Even so, lest the last values go on being scraped. */
	present(command, metrics);
	if (!loaded)
		fail(EXIT_NOT_LOADED, NOT_LOADED_MESSAGE);
	return EXIT_SUCCESS;
}

const struct command metrics_command = {
	.name = "metrics",
	.summary = "everything, for Prometheus",
	.options = "co",
	.run = run,
	.print = print,
};
