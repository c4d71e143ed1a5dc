// SPDX-License-Identifier: GPL-2.0
/* Taking a sample through the module's generic netlink family. */
#include <errno.h>
#include <linux/genetlink.h>
#include <uapi/rdmastat.h>

#include "model/health.h"
#include "sys/genl.h"
#include "sys/netlink.h"
#include "sys/nldev.h"
#include "sys/parse.h"
#include "sys/procfs.h"
#include "util/clock.h"

/* So many fit a request. Beyond that, all are asked. */
#define MAX_NAMED_DEVICES	1024

static const uint8_t commands[NUM_RECORD_KINDS] = {
	[RECORD_PORT] = RDMASTAT_CMD_PORT_GET,
	[RECORD_NETNS] = RDMASTAT_CMD_NETNS_GET,
	[RECORD_SET] = RDMASTAT_CMD_SET_GET,
	[RECORD_MR] = RDMASTAT_CMD_MR_GET,
	[RECORD_FLOW] = RDMASTAT_CMD_FLOW_GET,
};

static struct nlmsghdr *request(uint16_t type, uint8_t cmd, uint16_t flags)
{
	struct nlmsghdr *nlh = netlink_request(type, flags);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	genl->cmd = cmd;
	genl->version = RDMASTAT_GENL_VERSION;
	return nlh;
}

static int on_family(const struct nlmsghdr *nlh, void *family)
{
	const struct nlattr *id = netlink_find(nlh, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	*(uint16_t *)family = id ? mnl_attr_get_u16(id) : 0;
	return MNL_CB_OK;
}

/* Each load of the module gives the family another number. 0 without the module. */
static uint16_t find_family(void)
{
	uint16_t family = 0;
	int error;

	mnl_attr_put_strz(request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_ACK),
			  CTRL_ATTR_FAMILY_NAME, RDMASTAT_GENL_NAME);
	error = netlink_talk(NETLINK_GENERIC, on_family, &family);
	if (error && error != ENOENT)
		fail(EXIT_FAILURE, "cannot look for the module: %s", netlink_explain(error));
	return family;
}

/* The dumps of a sample share their firmware queries, and ask no device that is not wanted. */
static void dump(uint16_t family, uint8_t cmd, mnl_cb_t parse, struct parser *parser)
{
	struct nlmsghdr *nlh = request(family, cmd, NLM_F_DUMP);
	struct sample *sample = parser->sample;
	const struct device *device;
	int count, error;

	LL_COUNT(sample->devices, device, count);
	if (parser->filter->num_devices && count <= MAX_NAMED_DEVICES)
		LL_FOREACH(sample->devices, device)
			mnl_attr_put_u32(nlh, RDMASTAT_A_DEV_INDEX, device->ifindex);
	if (sample->time)
		mnl_attr_put_u32(nlh, RDMASTAT_A_MAX_AGE, (clock_now() - sample->time) * 1000 + 1);
	else
		sample->time = clock_now();

	error = netlink_talk(NETLINK_GENERIC, parse, parser);
	if (error == EOPNOTSUPP)
		fail(EXIT_FAILURE, "the loaded module is older than this command: reload it");
	if (error)
		fail(find_family() ? EXIT_FAILURE : EXIT_NOT_LOADED,
		     "the module cannot answer: %s", strerror(error));
}

/* NULL without the module. */
struct sample *genl_try_sample(const struct filter *filter, unsigned int wanted)
{
	struct parser parser = { .filter = filter };
	uint16_t family = find_family();

	if (!family)
		return NULL;

	parser.sample = sample_new();
	if (filter->num_devices || (wanted & WITH_DEVICES))
		nldev_list_devices(parser.sample, filter);
	for (; parser.kind < NUM_RECORD_KINDS; parser.kind++)
		if (wanted & BIT(parser.kind))
			dump(family, commands[parser.kind], parse_record, &parser);
	/* Last, since firmware that nobody has asked has not failed yet. */
	if (wanted != BIT(RECORD_MR))
		dump(family, RDMASTAT_CMD_STATUS_GET, parse_status, &parser);

	health_mark_stale(parser.sample);
	procfs_describe_owners(parser.sample);
	sample_sort_mrs(parser.sample);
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
