// SPDX-License-Identifier: GPL-2.0
/* --device and --counter. */
#include <fnmatch.h>

#include "rdmastat.h"
#include "selector.h"

static struct selector *devices;
static size_t num_devices;
static struct json_object *counters;

void filter_add_devices(char *patterns)
{
	for (char *pattern; (pattern = strsep(&patterns, ",")); num_devices++) {
		devices = need(reallocarray(devices, num_devices + 1, sizeof(*devices)));
		if (!selector_parse(&devices[num_devices], pattern))
			fail(EXIT_USAGE, "\"%s\" is not DEVICE or DEVICE/PORT", pattern);
	}
}

void filter_add_counters(char *patterns)
{
	counters = counters ?: new_array();
	for (char *pattern; (pattern = strsep(&patterns, ","));) {
		if (!*pattern)
			fail(EXIT_USAGE, "a counter's name is empty");
		append(counters, json_object_new_string(pattern));
	}
}

bool filter_has_devices(void)
{
	return num_devices;
}

bool filter_has_counters(void)
{
	return counters;
}

/* @port may be ANY_PORT. */
bool filter_wants_port(const char *device, unsigned int port)
{
	for (size_t i = 0; i < num_devices; i++)
		if (selector_matches(&devices[i], device, port))
			return true;
	return !num_devices;
}

bool filter_wants_counter(const char *name)
{
	for_each(pattern, counters)
		if (!fnmatch(json_object_get_string(pattern), name, 0))
			return true;
	return !counters;
}

static void filter_record(struct json_object *record)
{
	struct json_object *values = get_counters(record);

	json_object_object_foreach(values, name, value)
		if (value && is_counter(record, name) && !filter_wants_counter(name))
			json_object_object_del(values, name);
}

void filter_counters(struct json_object *records)
{
	if (counters)
		for_each(record, records)
			filter_record(record);
}
