// SPDX-License-Identifier: GPL-2.0
/* Turning a message of the module into a JSON object. */
#include <err.h>
#include <linux/genetlink.h>
#include <stdlib.h>

#include "rdmastat.h"

static const char * const number_keys[RDMASTAT_A_MAX + 1] = {
	[RDMASTAT_A_DEV_INDEX] = "ifindex",
	[RDMASTAT_A_PORT] = "port",
	[RDMASTAT_A_NETNS_COOKIE] = "cookie",
	[RDMASTAT_A_SETS] = "sets",
	[RDMASTAT_A_QPS] = "qps",
	[RDMASTAT_A_UNCOUNTED_QPS] = "uncounted_qps",
	[RDMASTAT_A_MISSED_BINDS] = "missed_binds",
	[RDMASTAT_A_LENGTH] = "size",
	[RDMASTAT_A_FLOWS] = "flows",
};

static uint64_t number(const struct nlattr *attr)
{
	return mnl_attr_get_payload_len(attr) == sizeof(uint64_t) ? mnl_attr_get_u64(attr) :
								    mnl_attr_get_u32(attr);
}

static void parse_counter(const struct nlattr *nest, struct json_object *counters)
{
	const struct nlattr *attr, *name = NULL, *value = NULL;

	mnl_attr_for_each_nested(attr, nest) {
		if (mnl_attr_get_type(attr) == RDMASTAT_A_COUNTER_NAME)
			name = attr;
		else if (mnl_attr_get_type(attr) == RDMASTAT_A_COUNTER_VALUE)
			value = attr;
	}
	if (name && value)
		add_number(counters, mnl_attr_get_str(name), number(value));
}

static void parse_attribute(const struct nlattr *attr, uint8_t cmd, struct json_object *record)
{
	uint16_t type = mnl_attr_get_type(attr);

	switch (type) {
	case RDMASTAT_A_DEV_NAME:
		add_text(record, "ifname", mnl_attr_get_str(attr));
		break;
	case RDMASTAT_A_NETNS_INODE:
		describe_namespace(record, number(attr), cmd == RDMASTAT_CMD_NETNS_GET);
		break;
	case RDMASTAT_A_ID:
		add_number(record, cmd == RDMASTAT_CMD_MR_GET ? "mrn" : "id", number(attr));
		break;
	case RDMASTAT_A_PID:
		describe_process(record, number(attr));
		break;
	case RDMASTAT_A_KERNEL_NAME:
		add_text(record, "comm", mnl_attr_get_str(attr));
		break;
	case RDMASTAT_A_QPN:
		if (json_object_array_add(get(record, "lqpn"), json_object_new_int(number(attr))))
			errx(EXIT_FAILURE, "out of memory");
		break;
	case RDMASTAT_A_COUNTER:
		parse_counter(attr, get(record, "counters") ?: record);
		break;
	default:
		if (type <= RDMASTAT_A_MAX && number_keys[type])
			add_number(record, number_keys[type], number(attr));
	}
}

/* A namespace's counters are an object of their own, since any driver names them. */
void parse_record(const struct nlmsghdr *nlh, struct json_object *record)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *attr;

	if (header->cmd == RDMASTAT_CMD_NETNS_GET)
		add(record, "counters", json_object_new_object());
	if (header->cmd == RDMASTAT_CMD_FLOW_GET)
		add(record, "lqpn", json_object_new_array());

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		parse_attribute(attr, header->cmd, record);
}
