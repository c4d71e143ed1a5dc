// SPDX-License-Identifier: GPL-2.0
/* Taking a sample through the module's generic netlink family. */
#include <errno.h>
#include <linux/genetlink.h>
#include <uapi/rdmastat.h>

#include "model/failures.h"
#include "model/health.h"
#include "model/link.h"
#include "model/outages.h"
#include "sys/genl.h"
#include "sys/netdev.h"
#include "sys/netlink.h"
#include "sys/nldev.h"
#include "sys/owners.h"
#include "sys/parse.h"
#include "sys/procfs.h"
#include "util/clock.h"

/* So many fit a request. Beyond that, all are asked. */
#define MAX_NAMED_DEVICES	1024

#define NAMED_BY_OWNERS \
	(BIT(RECORD_NETNS) | BIT(RECORD_MR) | BIT(RECORD_FLOW) | BIT(RECORD_QP))

#define TOO_OLD_MESSAGE		"the loaded module is older than this command: reload it"

struct module {
	/* Each load gives the family another number. 0 without the module. */
	uint16_t family;
	/* An upgrade leaves the old one running. */
	bool has_owners, has_failures, has_links;
};

static const uint8_t commands[NUM_RECORD_KINDS] = {
	[RECORD_PORT] = RDMASTAT_CMD_PORT_GET,
	[RECORD_NETNS] = RDMASTAT_CMD_NETNS_GET,
	[RECORD_OWNER] = RDMASTAT_CMD_OWNER_GET,
	[RECORD_SET] = RDMASTAT_CMD_SET_GET,
	[RECORD_MR] = RDMASTAT_CMD_MR_GET,
	[RECORD_FLOW] = RDMASTAT_CMD_FLOW_GET,
	[RECORD_LINK] = RDMASTAT_CMD_LINK_GET,
	[RECORD_QP] = RDMASTAT_CMD_QP_GET,
	[RECORD_FAILURE] = RDMASTAT_CMD_FAILURE_GET,
};

static struct nlmsghdr *request(uint16_t family, uint8_t cmd, uint16_t flags)
{
	return netlink_genl_request(family, RDMASTAT_GENL_VERSION, cmd, flags);
}

static struct module find_module(void)
{
	struct netlink_family family;
	int error = netlink_find_family(RDMASTAT_GENL_NAME, &family);

	if (error && error != ENOENT)
		fail(EXIT_FAILURE, "cannot look for the module: %s", netlink_explain(error));
	return (struct module){
		.family = family.id,
		.has_owners = family.last_attr >= RDMASTAT_A_OWNER_KIND,
		.has_failures = family.last_attr >= RDMASTAT_A_ASK_DRIVER,
		.has_links = family.last_attr >= RDMASTAT_A_RESETS,
	};
}

static void talk(mnl_cb_t parse, struct parser *parser)
{
	int error = netlink_talk(NETLINK_GENERIC, parse, parser);

	if (error == EOPNOTSUPP)
		fail(EXIT_FAILURE, TOO_OLD_MESSAGE);
	if (error && !find_module().family)
		fail(EXIT_NOT_LOADED, "the module was unloaded during the read");
	if (error)
		fail(EXIT_FAILURE, "the module cannot answer: %s", strerror(error));
}

/* Owners, QPs and failures can be asked for in the same ways. */
static void narrow(struct nlmsghdr *nlh, const struct parser *parser, unsigned int wanted)
{
	bool owners = parser->kind == RECORD_OWNER;

	mnl_attr_put_u64(nlh, RDMASTAT_A_SINCE,
			 (owners ? parser->filter->since : parser->filter->failed_since) * 1000);
	if (wanted & (owners ? ONLY_NAMES : WITH_FAILURES))
		mnl_attr_put(nlh, RDMASTAT_A_NO_COUNTERS, 0, "");
	if (!owners && (wanted & ASK_DRIVER))
		mnl_attr_put(nlh, RDMASTAT_A_ASK_DRIVER, 0, "");
	if (wanted & ONLY_OWN) {
		mnl_attr_put_u32(nlh, RDMASTAT_A_OWNER_KIND, parser->sample->caller.kind);
		mnl_attr_put_u64(nlh, RDMASTAT_A_OWNER_ID, parser->sample->caller.id);
	}
}

/* The dumps of a sample share their firmware queries, and ask no device that is not wanted. */
static struct nlmsghdr *begin_dump(uint16_t family, uint8_t cmd, const struct parser *parser)
{
	struct nlmsghdr *nlh = request(family, cmd, NLM_F_DUMP);
	struct sample *sample = parser->sample;
	const struct device *device;
	int count;

	LL_COUNT(sample->devices, device, count);
	if (parser->filter->num_devices && count <= MAX_NAMED_DEVICES)
		LL_FOREACH(sample->devices, device)
			mnl_attr_put_u32(nlh, RDMASTAT_A_DEV_INDEX, device->ifindex);
	if (sample->time)
		mnl_attr_put_u32(nlh, RDMASTAT_A_MAX_AGE, (clock_now() - sample->time) * 1000 + 1);
	else
		sample->time = clock_now();
	return nlh;
}

/* nldev does not list a device that is exclusive to another namespace. */
static void list_devices(struct module module, struct parser *parser, unsigned int wanted)
{
	struct sample *sample = parser->sample;

	if (sample->caller.sees_node) {
		request(module.family, RDMASTAT_CMD_STATUS_GET, NLM_F_DUMP);
		talk(parse_device_name, parser);
	}
	if (module.has_links && (wanted & WITH_VANISHED)) {
		request(module.family, RDMASTAT_CMD_VANISHED_GET, NLM_F_DUMP);
		talk(parse_vanished, parser);
	}
	nldev_list_devices(sample, parser->filter);
	for_each(struct device, device, sample->devices)
		device->elsewhere = !device->num_ports && !device->vanished_at;
}

static unsigned int adapt(unsigned int wanted, struct module module)
{
	if (!module.has_links)
		wanted &= ~(BIT(RECORD_LINK) | WITH_OUTAGES);
	if (!module.has_owners && (wanted & BIT(RECORD_OWNER)))
		return (wanted & ~BIT(RECORD_OWNER)) | BIT(RECORD_NETNS);
	if (!module.has_failures && (wanted & (BIT(RECORD_QP) | BIT(RECORD_FAILURE))))
		fail(EXIT_FAILURE, TOO_OLD_MESSAGE);
	if (module.has_owners && (wanted & NAMED_BY_OWNERS) && !(wanted & BIT(RECORD_OWNER)))
		return wanted | BIT(RECORD_OWNER) | ONLY_NAMES;
	return wanted;
}

static void read_records(struct module module, struct parser *parser, unsigned int wanted)
{
	uint8_t cmd = wanted & RAW_VALUES ? RDMASTAT_CMD_RAW_GET : commands[parser->kind];
	struct nlmsghdr *nlh = begin_dump(module.family, cmd, parser);

	if (parser->kind == RECORD_OWNER || parser->kind >= RECORD_QP || (wanted & RAW_VALUES))
		narrow(nlh, parser, wanted);
	talk(parse_record, parser);
}

/* NULL without the module. One that knows no other owners gives namespaces in their place. */
struct sample *genl_try_sample(const struct filter *filter, unsigned int wanted)
{
	bool from_firmware = (wanted & ~(PORTS_LAST | WITH_FAILURES)) != BIT(RECORD_MR);
	struct parser parser = { .filter = filter };
	struct module module = find_module();

	if (!module.family)
		return NULL;

	parser.sample = sample_new();
	parser.sample->date = time(NULL);
	parser.sample->knows_links = module.has_links;
	if (module.has_owners) {
		request(module.family, RDMASTAT_CMD_CALLER_GET, NLM_F_DUMP);
		talk(parse_caller, &parser);
		parser.sample->caller.has_cgroup2 = (wanted & WITH_DEVICES) && procfs_has_cgroup2();
	}
	if (filter->num_devices || (wanted & WITH_DEVICES))
		list_devices(module, &parser, wanted);

	wanted = adapt(wanted, module);
	for (int i = 0; i < NUM_RECORD_KINDS; i++) {
		parser.kind = (wanted & PORTS_LAST) && i <= RECORD_SET ? RECORD_SET - i : i;
		if (i == RECORD_FAILURE && (wanted & WITH_FAILURES) && failures_any(parser.sample))
			wanted |= BIT(RECORD_FAILURE);
		if (wanted & BIT(parser.kind))
			read_records(module, &parser, wanted);
	}
	parser.kind = RECORD_PORT;
	if (!(wanted & BIT(RECORD_PORT)) && links_need_ports(parser.sample))
		read_records(module, &parser, wanted);
	/* Last, since firmware that nobody has asked has not failed yet. */
	if (from_firmware) {
		begin_dump(module.family, RDMASTAT_CMD_STATUS_GET, &parser);
		talk(parse_status, &parser);
	}

	health_mark_stale(parser.sample);
	links_add_bytes(parser.sample);
	netdev_complete_links(parser.sample);
	parser.kind = RECORD_LINK;
	if ((wanted & WITH_OUTAGES) && outages_may_explain(parser.sample))
		read_records(module, &parser, wanted);
	outages_give_to_failures(parser.sample);
	procfs_describe_owners(parser.sample);
	owners_name(parser.sample);
	sample_sort_mrs(parser.sample);
	failures_sort(parser.sample);
	failures_give_to_owners(parser.sample);
	filter_values(filter, parser.sample);
	return parser.sample;
}

struct sample *genl_sample(const struct filter *filter, unsigned int wanted)
{
	struct sample *sample = genl_try_sample(filter, wanted);

	if (!sample)
		fail(EXIT_NOT_LOADED, NOT_LOADED_MESSAGE);
	return sample;
}

/* A read may give values that are a lifespan old, so let that pass first. */
struct sample *genl_fresh_sample(const struct filter *filter, unsigned int wanted)
{
	struct sample *sample =
		genl_sample(filter, BIT(RECORD_OWNER) | ONLY_NAMES | (wanted & ONLY_OWN));
	struct schedule pause = { .due = clock_now() };

	genl_need_owners(sample);
	pause.due += sample_lifespan(sample);
	schedule_sleep(&pause);
	sample_free(sample);
	return genl_sample(filter, wanted);
}

void genl_need_links(const struct sample *sample)
{
	if (!sample->knows_links)
		fail(EXIT_FAILURE, TOO_OLD_MESSAGE);
}

void genl_need_owners(const struct sample *sample)
{
	if (!sample->caller.known)
		fail(EXIT_FAILURE, TOO_OLD_MESSAGE);
}

/* Returns 0, or an errno and in *@why what the module says of it. */
int genl_get_owner_bytes(struct port_id id, struct obstack *arena, unsigned int *on,
			 const char **why)
{
	struct parser parser = { .filter = &(struct filter){} };
	struct module module = find_module();
	const struct owner_bytes *bytes = NULL;
	int error = EOPNOTSUPP;

	*why = module.family ? TOO_OLD_MESSAGE : NOT_LOADED_MESSAGE;
	if (!module.family)
		return error;

	parser.sample = sample_new();
	mnl_attr_put_u32(request(module.family, RDMASTAT_CMD_STATUS_GET, NLM_F_DUMP),
			 RDMASTAT_A_DEV_INDEX, id.ifindex);
	talk(parse_status, &parser);
	if (parser.sample->devices)
		LL_SEARCH_SCALAR(parser.sample->devices->owner_bytes, bytes, port, id.port);
	else
		*why = "rdmastat is not attached to it";
	if (bytes && bytes->obstacle)
		*why = arena_printf(arena, "%s", bytes->obstacle);

	*on = bytes && bytes->on;
	if (bytes && bytes->offered)
		error = 0;
	sample_free(parser.sample);
	return error;
}

int genl_set_owner_bytes(struct port_id id, unsigned int on)
{
	uint16_t family = find_module().family;
	struct nlmsghdr *nlh = request(family, RDMASTAT_CMD_PORT_SET, NLM_F_ACK);

	mnl_attr_put_u32(nlh, RDMASTAT_A_DEV_INDEX, id.ifindex);
	mnl_attr_put_u32(nlh, RDMASTAT_A_PORT, id.port);
	mnl_attr_put_u32(nlh, RDMASTAT_A_OWNER_BYTES, on);
	return family ? netlink_talk(NETLINK_GENERIC, NULL, NULL) : ENOENT;
}

static struct nlmsghdr *begin_dismissal(uint32_t ifindex)
{
	struct nlmsghdr *nlh = request(find_module().family, RDMASTAT_CMD_DISMISS, NLM_F_ACK);

	mnl_attr_put_u32(nlh, RDMASTAT_A_DEV_INDEX, ifindex);
	return nlh;
}

/* The lost link of a @port, or for 0 a device that has vanished. Returns 0 or an errno. */
int genl_dismiss(uint32_t ifindex, uint32_t port)
{
	struct nlmsghdr *nlh = begin_dismissal(ifindex);

	if (port)
		mnl_attr_put_u32(nlh, RDMASTAT_A_PORT, port);
	return netlink_talk(NETLINK_GENERIC, NULL, NULL);
}

/* Take an owner that has ended off the record, with its failures. EBUSY is for a while. */
int genl_forget_cgroup(uint32_t ifindex, uint64_t id)
{
	struct nlmsghdr *nlh = begin_dismissal(ifindex);

	mnl_attr_put_u32(nlh, RDMASTAT_A_OWNER_KIND, RDMASTAT_OWNER_CGROUP);
	mnl_attr_put_u64(nlh, RDMASTAT_A_OWNER_ID, id);
	return netlink_talk(NETLINK_GENERIC, NULL, NULL);
}
