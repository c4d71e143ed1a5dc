// SPDX-License-Identifier: GPL-2.0
/* rdmastat flow */
#include <stdio.h>

#include "rdmastat.h"

static struct json_object *gather(void)
{
	return genl_dump(RDMASTAT_CMD_FLOW_GET);
}

static void print(struct json_object *record)
{
	static const char * const values[] = { "flows", "packets", "bytes", NULL };
	struct json_object *qpns = get(record, "lqpn");
	size_t listed = json_object_array_length(qpns);

	fputs("dev ", stdout);
	print_text(get(record, "ifname"));
	print_field(record, "id");
	print_owner(record);
	for (size_t i = 0; i < listed; i++)
		printf("%s%d", i ? "," : " lqpn ",
		       json_object_get_int(json_object_array_get_idx(qpns, i)));
	if (listed < json_object_get_uint64(get(record, "qps")))
		fputs(",...", stdout);
	print_fields(record, values);
	putchar('\n');
}

const struct command flow_command = {
	.name = "flow",
	.summary = "applications' flow counters",
	.gather = gather,
	.print = print,
	.if_empty = "no application has made a flow counter since the module was loaded",
};
