// SPDX-License-Identifier: GPL-2.0
/* ib_core's own netlink: the list of devices, and the settings that "rdma stat" changes. */
#include <err.h>
#include <errno.h>
#include <rdma/rdma_netlink.h>

#include "sys/netlink.h"
#include "sys/nldev.h"
#include "util/nearest.h"

/* RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, which older headers lack. */
#define ATTR_OPCOUNTER_ENABLED	104

struct optional_reply {
	struct obstack *arena;
	struct optional_counter **supported, **enabled;
};

static uint32_t u32_of(const struct nlmsghdr *nlh, uint16_t type)
{
	const struct nlattr *attr = netlink_find(nlh, 0, type);

	return attr ? mnl_attr_get_u32(attr) : 0;
}

static int on_device(const struct nlmsghdr *nlh, void *sample)
{
	const struct nlattr *name = netlink_find(nlh, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	struct device *device;

	if (name) {
		device = sample_device(sample, u32_of(nlh, RDMA_NLDEV_ATTR_DEV_INDEX),
				       mnl_attr_get_str(name));
		device->num_ports = u32_of(nlh, RDMA_NLDEV_ATTR_PORT_INDEX);
	}
	return MNL_CB_OK;
}

/* All that this namespace sees, whether the module has them or not. */
struct sample *nldev_all_devices(void)
{
	struct sample *sample = sample_new();
	int error;

	netlink_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP);
	error = netlink_talk(NETLINK_RDMA, on_device, sample);
	if (error && error != EPROTONOSUPPORT)
		fail(EXIT_FAILURE, "cannot list the RDMA devices: %s", netlink_explain(error));
	return sample;
}

/* Of a device that is elsewhere or has vanished, the ports are not known. */
static bool matches_any(const struct selector *selector, const struct device *devices)
{
	for_each(const struct device, device, devices)
		if (selector_matches_any_port(selector, device->ifname,
					      device->num_ports ?: ANY_PORT))
			return true;
	return false;
}

static void note_unmatched(const struct selector *selector, const struct device *all)
{
	struct nearest nearest = { .typed = selector->device };

	for_each(const struct device, device, all) {
		if (selector_matches(selector, device->ifname, ANY_PORT)) {
			warnx("no device that matches \"%s\" has a port %u", selector->device,
			      selector->port);
			return;
		}
		nearest_consider(&nearest, device->ifname);
	}
	warnx("no RDMA device matches \"%s\"%s", selector->device, nearest_hint(&nearest));
}

/* Those that @filter wants. @sample may have others. */
void nldev_list_devices(struct sample *sample, const struct filter *filter)
{
	struct sample *all = nldev_all_devices();
	/* A command may take many samples. */
	static bool noted;

	for_each(const struct device, device, all->devices) {
		bool wanted = false;

		for (uint32_t port = 0; port <= device->num_ports; port++)
			wanted |= filter_wants_port(filter, device->ifname, port);
		if (wanted)
			sample_device(sample, device->ifindex, device->ifname)->num_ports =
				device->num_ports;
	}
	for (size_t i = 0; !noted && i < filter->num_devices; i++)
		if (!matches_any(&filter->devices[i], sample->devices))
			note_unmatched(&filter->devices[i], all->devices);
	noted = true;
	sample_free(all);
	if (!sample->devices && filter->num_devices)
		fail(EXIT_FAILURE, "see \"rdma link\" for the devices and their ports");
}

static struct nlmsghdr *request(int cmd, struct port_id id)
{
	struct nlmsghdr *nlh = netlink_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), NLM_F_ACK);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_DEV_INDEX, id.ifindex);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_PORT_INDEX, id.port);
	return nlh;
}

static struct nlmsghdr *mode_request(int cmd, struct port_id id)
{
	struct nlmsghdr *nlh = request(cmd, id);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	return nlh;
}

static int on_mode(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *optional = netlink_find(nlh, 0, ATTR_OPCOUNTER_ENABLED);
	uint32_t *mode = data;

	*mode = u32_of(nlh, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK);
	if (*mode && optional && mnl_attr_get_u8(optional))
		*mode |= AUTO_OPTIONAL_COUNTERS;
	return MNL_CB_OK;
}

int nldev_get_auto(struct port_id id, uint32_t *mode)
{
	mode_request(RDMA_NLDEV_CMD_STAT_GET, id);
	return netlink_talk(NETLINK_RDMA, on_mode, mode);
}

int nldev_set_auto(struct port_id id, uint32_t mode)
{
	struct nlmsghdr *nlh = mode_request(RDMA_NLDEV_CMD_STAT_SET, id);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mode & ~AUTO_OPTIONAL_COUNTERS);
	if (mode & AUTO_OPTIONAL_COUNTERS)
		mnl_attr_put_u8(nlh, ATTR_OPCOUNTER_ENABLED, 1);
	return netlink_talk(NETLINK_RDMA, NULL, NULL);
}

static int on_optional(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *table = netlink_find(nlh, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	const struct nlattr *entry, *name, *index, *on;
	struct optional_reply *reply = data;

	if (!table)
		return MNL_CB_OK;

	mnl_attr_for_each_nested(entry, table) {
		name = netlink_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		index = netlink_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX);
		on = netlink_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC);
		if (!name || !index || !on)
			continue;

		optional_add(reply->arena, reply->supported, mnl_attr_get_str(name),
			     mnl_attr_get_u32(index));
		if (mnl_attr_get_u8(on))
			optional_add(reply->arena, reply->enabled, mnl_attr_get_str(name),
				     mnl_attr_get_u32(index));
	}
	return MNL_CB_OK;
}

int nldev_get_optional(struct port_id id, struct obstack *arena,
		       struct optional_counter **supported, struct optional_counter **enabled)
{
	struct optional_reply reply = { arena, supported, enabled };

	request(RDMA_NLDEV_CMD_STAT_GET_STATUS, id);
	return netlink_talk(NETLINK_RDMA, on_optional, &reply);
}

int nldev_set_optional(struct port_id id, const struct optional_counter *enabled)
{
	struct nlmsghdr *nlh = request(RDMA_NLDEV_CMD_STAT_SET, id);
	struct nlattr *table = mnl_attr_nest_start(nlh, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	for_each(const struct optional_counter, counter, enabled)
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, counter->index);
	mnl_attr_nest_end(nlh, table);
	return netlink_talk(NETLINK_RDMA, NULL, NULL);
}
