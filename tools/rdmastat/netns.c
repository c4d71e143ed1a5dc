// SPDX-License-Identifier: GPL-2.0
/* rdmastat netns */
#include <stdio.h>

#include "rdmastat.h"

static struct json_object *gather(void)
{
	return genl_dump(RDMASTAT_CMD_NETNS_GET);
}

static void print(struct json_object *record)
{
	fputs("link ", stdout);
	print_text(get(record, "ifname"));
	printf("/%d", json_object_get_int(get(record, "port")));
	print_owner(record);
	print_field(record, "sets");
	print_field(record, "qps");
	if (json_object_get_uint64(get(record, "missed_binds"))) {
		print_field(record, "missed_binds");
		print_field(record, "uncounted_qps");
	}
	putchar('\n');
	print_counters(get(record, "counters"));
}

const struct command netns_command = {
	.name = "netns",
	.summary = "the counts of each network namespace",
	.gather = gather,
	.print = print,
	.if_empty = "no other network namespace has used an RDMA device",
};
