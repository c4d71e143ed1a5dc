// SPDX-License-Identifier: GPL-2.0
/* Turning a message of the module into a JSON object. */
#include <linux/genetlink.h>

#include "netlink.h"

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
	[RDMASTAT_A_ERROR] = "errno",
	[RDMASTAT_A_FAULTS] = "faults",
	[RDMASTAT_A_MAX_SETS] = "max_sets",
	[RDMASTAT_A_INCOMPLETE_NETNS] = "incomplete_netns",
};

static const char * const text_keys[RDMASTAT_A_MAX + 1] = {
	[RDMASTAT_A_DEV_NAME] = "ifname",
	[RDMASTAT_A_KERNEL_NAME] = "comm",
	[RDMASTAT_A_PROVIDER] = "provider",
	[RDMASTAT_A_DECLINED] = "declined",
};

static const char * const states[] = {
	[RDMASTAT_STATE_OFF] = "off",
	[RDMASTAT_STATE_OK] = "ok",
	[RDMASTAT_STATE_FAILING] = "failing",
	[RDMASTAT_STATE_SILENT] = "silent",
};

static uint64_t number(const struct nlattr *attr)
{
	return mnl_attr_get_payload_len(attr) == sizeof(uint64_t) ? mnl_attr_get_u64(attr) :
								    mnl_attr_get_u32(attr);
}

static void parse_counter(const struct nlattr *nest, struct json_object *counters)
{
	const struct nlattr *name = netlink_find_nested(nest, RDMASTAT_A_COUNTER_NAME);
	const struct nlattr *value = netlink_find_nested(nest, RDMASTAT_A_COUNTER_VALUE);

	if (name && value)
		add_number(counters, mnl_attr_get_str(name), number(value));
}

static void parse_family(const struct nlattr *nest, struct json_object *family)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest) {
		switch (mnl_attr_get_type(attr)) {
		case RDMASTAT_A_FAMILY_NAME:
			add_text(family, "name", mnl_attr_get_str(attr));
			break;
		case RDMASTAT_A_FAMILY_STATE:
			add_text(family, "state", number(attr) < ARRAY_SIZE(states) ?
						  states[number(attr)] : "unknown");
			break;
		case RDMASTAT_A_FAMILY_AGE:
			add_number(family, "age_ms", number(attr));
			break;
		case RDMASTAT_A_FAMILY_ERROR:
			add_text(family, "error", strerror(number(attr)));
			break;
		case RDMASTAT_A_FAMILY_COMMANDS:
			add_number(family, "commands", number(attr));
			break;
		case RDMASTAT_A_FAMILY_ERRORS:
			add_number(family, "errors", number(attr));
			break;
		}
	}
}

static void parse_attribute(const struct nlattr *attr, uint8_t cmd, struct json_object *record)
{
	uint16_t type = mnl_attr_get_type(attr);

	switch (type) {
	case RDMASTAT_A_NETNS_INODE:
		describe_namespace(record, number(attr), cmd == RDMASTAT_CMD_NETNS_GET);
		break;
	case RDMASTAT_A_ID:
		add_number(record, cmd == RDMASTAT_CMD_MR_GET ? "mrn" : "id", number(attr));
		break;
	case RDMASTAT_A_PID:
		describe_process(record, number(attr));
		break;
	case RDMASTAT_A_FAMILY:
		parse_family(attr, append(get(record, "families"), new_object()));
		break;
	case RDMASTAT_A_QPN:
		append(get(record, "lqpn"), json_object_new_int(number(attr)));
		break;
	case RDMASTAT_A_COUNTER:
		parse_counter(attr, get(record, "counters") ?: record);
		break;
	default:
		if (type <= RDMASTAT_A_MAX && number_keys[type])
			add_number(record, number_keys[type], number(attr));
		else if (type <= RDMASTAT_A_MAX && text_keys[type])
			add_text(record, text_keys[type], mnl_attr_get_str(attr));
	}
}

/* Where any driver may name the counters, they are an object of their own. */
void parse_record(const struct nlmsghdr *nlh, struct json_object *record)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *attr;

	if (header->cmd == RDMASTAT_CMD_FLOW_GET)
		add(record, "lqpn", new_array());
	else if (header->cmd == RDMASTAT_CMD_STATUS_GET)
		add(record, "families", new_array());
	else if (header->cmd != RDMASTAT_CMD_MR_GET)
		add(record, "counters", new_object());

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		parse_attribute(attr, header->cmd, record);
}
