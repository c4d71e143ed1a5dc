// SPDX-License-Identifier: GPL-2.0
/* Dumps from the module's generic netlink family. */
#include <errno.h>
#include <linux/genetlink.h>

#include "netlink.h"
#include "selector.h"

/* So many fit a request. Beyond that, all are asked. */
#define MAX_NAMED_DEVICES	1024

static uint16_t family;
static double sample_began;
/* Those that --device wants, or NULL for all. */
static struct json_object *devices;

static struct nlmsghdr *request(uint16_t type, uint8_t cmd, uint16_t flags)
{
	struct nlmsghdr *nlh = netlink_request(type, flags);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	genl->cmd = cmd;
	genl->version = RDMASTAT_GENL_VERSION;
	return nlh;
}

static int on_family(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *id = netlink_find(nlh, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	family = id ? mnl_attr_get_u16(id) : 0;
	return MNL_CB_OK;
}

/* Each load of the module gives the family another number. */
static bool genl_present(void)
{
	int error;

	mnl_attr_put_strz(request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_ACK),
			  CTRL_ATTR_FAMILY_NAME, RDMASTAT_GENL_NAME);
	error = netlink_talk(NETLINK_GENERIC, on_family, NULL);
	if (error && error != ENOENT)
		fail(EXIT_FAILURE, "cannot look for the module: %s", netlink_explain(error));
	return !error;
}

/* The dumps that follow share their firmware queries. False without the module. */
bool genl_try_sample(void)
{
	if (!genl_present())
		return false;

	json_object_put(devices);
	devices = filter_has_devices() ? nldev_devices() : NULL;
	forget_descriptions();
	sample_began = 0;
	return true;
}

void genl_begin_sample(void)
{
	if (!genl_try_sample())
		fail(EXIT_NOT_LOADED, NOT_LOADED_MESSAGE);
}

static int on_record(const struct nlmsghdr *nlh, void *records)
{
	struct json_object *record = new_object();
	unsigned int port;

	parse_record(nlh, record);
	port = get(record, "port") && !get(record, "provider") ? get_number(record, "port") :
								 ANY_PORT;
	if (filter_wants_port(get_text(record, "ifname"), port))
		append(records, record);
	else
		json_object_put(record);
	return MNL_CB_OK;
}

/* An array with an object for each message. Devices that are not wanted are not asked. */
struct json_object *genl_dump(uint8_t cmd)
{
	struct nlmsghdr *nlh = request(family, cmd, NLM_F_DUMP);
	struct json_object *records = new_array();
	int error;

	if (json_length(devices) <= MAX_NAMED_DEVICES)
		for_each(device, devices)
			mnl_attr_put_u32(nlh, RDMASTAT_A_DEV_INDEX, get_number(device, "ifindex"));
	if (sample_began)
		mnl_attr_put_u32(nlh, RDMASTAT_A_MAX_AGE, (now() - sample_began) * 1000 + 1);
	else
		sample_began = now();

	error = netlink_talk(NETLINK_GENERIC, on_record, records);
	if (error == EOPNOTSUPP)
		fail(EXIT_FAILURE, "the loaded module is older than this command: reload it");
	if (error)
		fail(genl_present() ? EXIT_FAILURE : EXIT_NOT_LOADED,
		     "the module cannot answer: %s", strerror(error));
	return records;
}

/* When the values were read. A dump that waits for some device ends much later. */
double genl_sample_time(void)
{
	return sample_began;
}
