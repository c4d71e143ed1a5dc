// SPDX-License-Identifier: GPL-2.0
/* rdmastat netns */
#include "rdmastat.h"

static struct json_object *gather(void)
{
	genl_begin_sample();
	return health_dump(RDMASTAT_CMD_NETNS_GET);
}

static void print(struct json_object *record)
{
	print_link(record);
	print_owner(record);
	print_field(record, "sets");
	print_field(record, "qps");
	if (get_number(record, "missed_binds")) {
		print_field(record, "missed_binds");
		print_field(record, "uncounted_qps");
	}
	print_stale(record);
	putchar('\n');
	print_counters(get(record, "counters"));
}

const struct command netns_command = {
	.name = "netns",
	.arguments = "[INTERVAL [COUNT]]",
	.summary = "the counts of each network namespace",
	.options = "aco",
	.run = show_or_watch,
	.gather = gather,
	.print = print,
	.if_empty = "no other network namespace has used an RDMA device",
};
