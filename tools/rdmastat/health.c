// SPDX-License-Identifier: GPL-2.0
/* Whether the numbers can be trusted. */
#include <errno.h>

#include "netlink.h"

static const struct {
	uint32_t bit;
	const char *problem, *remedy;
} faults[] = {
	{ RDMASTAT_FAULT_NO_TABLE,
	  "ib_core's netlink table was not found, so containers have no views",
	  ": use a kernel with CONFIG_INFINIBAND=m and CONFIG_KALLSYMS_ALL" },
	{ RDMASTAT_FAULT_NO_BINDING,
	  "ib_core's list of QPs has an unknown layout, so containers have no views",
	  ": use a kernel that install.rst lists, or a newer rdmastat" },
	{ RDMASTAT_FAULT_NO_MEMORY,
	  "memory ran out, so something is not listed or not counted until the next load", "" },
	{ RDMASTAT_FAULT_COUNTS_LOST,
	  "a set could not be read before it was released, so totals lack its last counts", "" },
};

bool health_is_stale(struct json_object *family)
{
	return strcmp(get_text(family, "state"), "ok") && strcmp(get_text(family, "state"), "off");
}

static void mark_record(struct json_object *record, struct json_object *status, const char *only)
{
	if (get_number(record, "ifindex") != get_number(status, "ifindex") ||
	    get_number(record, "port") != get_number(status, "port"))
		return;

	for_each(family, get(status, "families")) {
		const char *name = get_text(family, "name");

		if (health_is_stale(family) && (only ? !strcmp(name, only) : strcmp(name, "flows")))
			append(get(record, "stale") ?: add(record, "stale", new_array()),
			       json_object_new_string(name));
	}
}

/* The family that a dump's values are from. A port's are from all but "flows". */
static const char *family_of(uint8_t cmd)
{
	if (cmd == RDMASTAT_CMD_PORT_GET)
		return NULL;
	return cmd == RDMASTAT_CMD_FLOW_GET ? "flows" : "sets";
}

/* A dump with the counters that are wanted, and "stale" where they are. */
struct json_object *health_dump(uint8_t cmd)
{
	struct json_object *statuses, *records = genl_dump(cmd);

	filter_counters(records);
	/* Drivers count these themselves, without firmware. */
	if (cmd == RDMASTAT_CMD_MR_GET)
		return records;

	statuses = genl_dump(RDMASTAT_CMD_STATUS_GET);
	for_each(status, statuses)
		for_each(record, records)
			mark_record(record, status, family_of(cmd));
	json_object_put(statuses);
	return records;
}

static void add_problem(struct json_object *device, const char *problem)
{
	append(get(device, "problems"), json_object_new_string(problem));
}

static void take_families(struct json_object *device, struct json_object *status)
{
	char text[256];

	for_each(family, get(status, "families")) {
		add_number(family, "port", get_number(status, "port"));
		append(get(device, "families"), json_object_get(family));
		if (!health_is_stale(family))
			continue;

		snprintf(text, sizeof(text), "the %s counters are stale: %s",
			 get_text(family, "name"), !strcmp(get_text(family, "state"), "silent") ?
			 "firmware does not answer" : get_text(family, "error"));
		add_problem(device, text);
	}
}

static void take_device(struct json_object *device, struct json_object *status)
{
	static const char * const keys[] = {
		"provider", "declined", "sets", "max_sets", "missed_binds", NULL
	};
	int error = get_number(status, "errno");
	char text[256];

	copy_fields(device, status, keys);
	if (error && error != EOPNOTSUPP) {
		snprintf(text, sizeof(text), "its provider could not attach (%s): reload that",
			 strerror(error));
		add_problem(device, text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		snprintf(text, sizeof(text), "%s%s", faults[i].problem, faults[i].remedy);
		if (get_number(status, "faults") & faults[i].bit)
			add_problem(device, text);
	}
	if (get_number(status, "incomplete_netns"))
		add_problem(device, "a namespace's QPs found no set, see \"rdmastat netns\"");
}

/* An object for each device, also for those that the module does not have. */
struct json_object *health_gather(void)
{
	struct json_object *devices = nldev_devices();
	struct json_object *statuses = genl_dump(RDMASTAT_CMD_STATUS_GET);

	for_each(device, devices) {
		json_object_object_del(device, "ports");
		add(device, "families", new_array());
		add(device, "problems", new_array());
		for_each(status, statuses) {
			if (get_number(status, "ifindex") != get_number(device, "ifindex"))
				continue;
			if (get(status, "provider"))
				take_device(device, status);
			take_families(device, status);
		}
		if (!get(device, "provider"))
			add_problem(device, "rdmastat is not attached to it, see the kernel log");
		add(device, "healthy",
		    json_object_new_boolean(!json_length(get(device, "problems"))));
	}
	json_object_put(statuses);
	return devices;
}
