// SPDX-License-Identifier: GPL-2.0
/* rdmastat netns */
#include <linux/genetlink.h>
#include <stdio.h>

#include "rdmastat.h"

static void parse(const struct nlmsghdr *nlh, struct json_object *record)
{
	static const char * const u32_keys[RDMASTAT_A_MAX + 1] = {
		[RDMASTAT_A_DEV_INDEX] = "ifindex",
		[RDMASTAT_A_PORT] = "port",
		[RDMASTAT_A_SETS] = "sets",
		[RDMASTAT_A_QPS] = "qps",
		[RDMASTAT_A_UNCOUNTED_QPS] = "uncounted_qps",
	};
	struct json_object *counters = json_object_new_object();
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		uint16_t type = mnl_attr_get_type(attr);

		if (type <= RDMASTAT_A_MAX && u32_keys[type])
			add_number(record, u32_keys[type], mnl_attr_get_u32(attr));
		else if (type == RDMASTAT_A_DEV_NAME)
			add_text(record, "ifname", mnl_attr_get_str(attr));
		else if (type == RDMASTAT_A_NETNS_COOKIE)
			add_number(record, "cookie", mnl_attr_get_u64(attr));
		else if (type == RDMASTAT_A_NETNS_INODE)
			describe_namespace(record, mnl_attr_get_u32(attr));
		else if (type == RDMASTAT_A_MISSED_BINDS)
			add_number(record, "missed_binds", mnl_attr_get_u64(attr));
		else if (type == RDMASTAT_A_COUNTER && counters)
			genl_parse_counter(attr, counters);
	}
	add(record, "counters", counters);
}

static struct json_object *gather(void)
{
	return genl_dump(RDMASTAT_CMD_NETNS_GET, parse);
}

static void print(struct json_object *record)
{
	static const char * const keys[] = {
		"netns", "inode", "pid", "comm", "cgroup", "sets", "qps", NULL
	};

	fputs("link ", stdout);
	print_text(get(record, "ifname"));
	printf("/%d", json_object_get_int(get(record, "port")));
	if (!get(record, "inode"))
		fputs(" netns (exited)", stdout);
	for (int i = 0; keys[i]; i++)
		print_field(record, keys[i]);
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
	.if_empty = "no other network namespace has had a QP",
};
