// SPDX-License-Identifier: GPL-2.0
/* rdmastat flow */
#include "rdmastat.h"

static struct json_object *gather(void)
{
	genl_begin_sample();
	return health_dump(RDMASTAT_CMD_FLOW_GET);
}

static void print(struct json_object *record)
{
	static const char * const values[] = { "flows", "packets", "bytes", NULL };
	struct json_object *qpns = get(record, "lqpn");
	size_t listed = json_object_array_length(qpns);

	print_link(record);
	print_field(record, "id");
	print_owner(record);
	for (size_t i = 0; i < listed; i++)
		printf("%s%d", i ? "," : " lqpn ",
		       json_object_get_int(json_object_array_get_idx(qpns, i)));
	if (listed < get_number(record, "qps"))
		fputs(",...", stdout);
	print_fields(record, values);
	print_stale(record);
	putchar('\n');
}

const struct command flow_command = {
	.name = "flow",
	.summary = "applications' flow counters",
	.options = "co",
	.gather = gather,
	.print = print,
	.if_empty = "no application has made a flow counter since the module was loaded",
};
