// SPDX-License-Identifier: GPL-2.0
/* rdmastat [show] */
#include "rdmastat.h"

static struct json_object *gather(void)
{
	struct json_object *records;
	bool any = false;

	genl_begin_sample();
	records = health_dump(RDMASTAT_CMD_PORT_GET);
	for_each(record, records)
		any |= json_object_object_length(get(record, "counters"));
	if (!any && filter_has_counters())
		fail(EXIT_FAILURE, "no counter matches --counter, see \"rdmastat --all\"");
	return records;
}

static void print(struct json_object *record)
{
	struct json_object *counters = get(record, "counters");
	const char *if_none = json_object_object_length(counters) ? "all are zero" : "no counters";

	json_object_object_foreach(counters, name, value)
		if (!json_object_get_uint64(value) && !options.all && !filter_has_counters())
			json_object_object_del(counters, name);

	print_link(record);
	print_stale(record);
	putchar('\n');
	print_counters(counters);
	if (!json_object_object_length(counters))
		printf("    (%s)\n", if_none);
}

const struct command show_command = {
	.name = "show",
	.arguments = "[INTERVAL [COUNT]]",
	.summary = "ports' and devices' counters, or their rates",
	.options = "aco",
	.run = show_or_watch,
	.gather = gather,
	.print = print,
	.if_empty = "there is no RDMA device",
};
