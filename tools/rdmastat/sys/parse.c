// SPDX-License-Identifier: GPL-2.0
/* Taking the module's messages into a sample. */
#include <linux/genetlink.h>
#include <uapi/rdmastat.h>

#include "model/address.h"
#include "sys/netlink.h"
#include "sys/parse.h"
#include "util/text.h"

/* The last attribute of each type, and how many of it there are. */
struct attributes {
	const struct nlattr *of[RDMASTAT_A_MAX + 1];
	uint32_t count[RDMASTAT_A_MAX + 1];
};

/* What is absent is 0, or NULL. */
static uint64_t number(const struct nlattr *attr)
{
	if (!attr)
		return 0;
	return mnl_attr_get_payload_len(attr) == sizeof(uint64_t) ? mnl_attr_get_u64(attr) :
								    mnl_attr_get_u32(attr);
}

static const char *text(struct sample *sample, const struct nlattr *attr)
{
	return attr ? text_copy_valid(&sample->arena, mnl_attr_get_str(attr)) : NULL;
}

/* Returns the message's device, or NULL if the message is not wanted. */
static struct device *begin(const struct parser *parser, const struct nlmsghdr *nlh,
			    struct attributes *attrs)
{
	const struct nlattr *attr, *name;
	unsigned int port = ANY_PORT;
	struct device *device;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		uint16_t type = mnl_attr_get_type(attr);

		if (type <= RDMASTAT_A_MAX) {
			attrs->of[type] = attr;
			attrs->count[type]++;
		}
	}

	/* The status of port 0 is that of the whole device. */
	if (attrs->of[RDMASTAT_A_PORT] && !attrs->of[RDMASTAT_A_PROVIDER])
		port = number(attrs->of[RDMASTAT_A_PORT]);
	name = attrs->of[RDMASTAT_A_DEV_NAME];
	if (!name || !filter_wants_port(parser->filter, mnl_attr_get_str(name), port))
		return NULL;
	device = sample_device(parser->sample, number(attrs->of[RDMASTAT_A_DEV_INDEX]),
			       mnl_attr_get_str(name));
	device->driver = number(attrs->of[RDMASTAT_A_DRIVER]);
	return device;
}

static void parse_values(struct sample *sample, struct device *device, const struct nlmsghdr *nlh,
			 uint32_t count, struct record *record)
{
	const struct nlattr *nest, *name, *value;

	record->values = arena_zalloc(&sample->arena, count * sizeof(*record->values));
	mnl_attr_for_each(nest, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(nest) != RDMASTAT_A_COUNTER)
			continue;
		name = netlink_find_nested(nest, RDMASTAT_A_COUNTER_NAME);
		value = netlink_find_nested(nest, RDMASTAT_A_COUNTER_VALUE);
		if (name && value)
			record->values[record->num_values++] = (struct value){
				.counter = sample_counter(sample, device, mnl_attr_get_str(name)),
				.total = number(value),
				.saturated = netlink_find_nested(nest,
								 RDMASTAT_A_COUNTER_SATURATED),
			};
	}
}

static void parse_flow(struct sample *sample, const struct nlmsghdr *nlh,
		       const struct attributes *attrs, struct record *record)
{
	const struct nlattr *attr;

	record->flow.flows = number(attrs->of[RDMASTAT_A_FLOWS]);
	record->flow.qpns = arena_zalloc(&sample->arena,
					 attrs->count[RDMASTAT_A_QPN] * sizeof(uint32_t));
	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == RDMASTAT_A_QPN)
			record->flow.qpns[record->flow.num_qpns++] = number(attr);
}

/* Of a resource, the module tells only the kind and the id, and only if it is a job's. */
static struct identity *parse_identity(struct sample *sample, const struct attributes *attrs)
{
	struct identity *identity = arena_new(&sample->arena, struct identity);

	identity->kind = number(attrs->of[RDMASTAT_A_OWNER_KIND]);
	identity->id = number(attrs->of[RDMASTAT_A_OWNER_ID]);
	identity->whole_port = attrs->of[RDMASTAT_A_WHOLE_PORT];
	identity->exited = attrs->of[RDMASTAT_A_ENDED];
	identity->started = number(attrs->of[RDMASTAT_A_STARTED]);
	identity->ended = number(attrs->of[RDMASTAT_A_ENDED]);
	identity->former_inode = number(attrs->of[RDMASTAT_A_FORMER_INODE]);
	identity->has_uid = attrs->of[RDMASTAT_A_UID];
	identity->uid = number(attrs->of[RDMASTAT_A_UID]);
	identity->comm = text(sample, attrs->of[RDMASTAT_A_COMM]);
	identity->cgroup = text(sample, attrs->of[RDMASTAT_A_CGROUP]);
	identity->module = text(sample, attrs->of[RDMASTAT_A_KERNEL_NAME]);
	return identity;
}

static void parse_owner(struct sample *sample, const struct attributes *attrs,
			struct record *record)
{
	const struct nlattr *failures = attrs->of[RDMASTAT_A_FAILURES];
	size_t sent, size = RDMASTAT_NUM_CAUSES * sizeof(uint32_t);

	record->owner.identity = parse_identity(sample, attrs);
	record->key = owner_key_of(record);
	if (!failures)
		return;

	sent = mnl_attr_get_payload_len(failures);
	record->usage.failures = memcpy(arena_zalloc(&sample->arena, size),
					mnl_attr_get_payload(failures), sent < size ? sent : size);
}

static const char *address(struct sample *sample, const struct nlattr *gid, uint32_t lid)
{
	char *text = arena_zalloc(&sample->arena, ADDRESS_SIZE);

	if (gid && mnl_attr_get_payload_len(gid) == GID_SIZE)
		return address_of_gid(text, mnl_attr_get_payload(gid));
	return lid ? address_of_lid(text, lid) : NULL;
}

static void parse_connection(struct sample *sample, const struct attributes *attrs,
			     struct record *record)
{
	const struct nlattr * const *of = attrs->of;

	record->connection = arena_new(&sample->arena, struct connection);
	*record->connection = (struct connection){
		.qpn = number(of[RDMASTAT_A_ID]),
		.type = number(of[RDMASTAT_A_QP_TYPE]),
		.has_state = of[RDMASTAT_A_QP_STATE],
		.state = number(of[RDMASTAT_A_QP_STATE]),
		.has_age = of[RDMASTAT_A_AGE],
		.age_ms = number(of[RDMASTAT_A_AGE]),
		.has_gid_index = of[RDMASTAT_A_SGID_INDEX],
		.gid_index = number(of[RDMASTAT_A_SGID_INDEX]),
		.pid = number(of[RDMASTAT_A_PID]),
		.process = text(sample, of[RDMASTAT_A_PROCESS]),
		.local = address(sample, of[RDMASTAT_A_SGID], 0),
		.peer = address(sample, of[RDMASTAT_A_DGID], number(of[RDMASTAT_A_DLID])),
		.peer_lid = number(of[RDMASTAT_A_DLID]),
		.peer_qpn = number(of[RDMASTAT_A_DEST_QPN]),
		.peer_hidden = of[RDMASTAT_A_PEER_HIDDEN],
		.failed = of[RDMASTAT_A_CAUSE],
		.cause = number(of[RDMASTAT_A_CAUSE]),
		.acked = number(of[RDMASTAT_A_ACKED]),
		.vendor_err = number(of[RDMASTAT_A_VENDOR_ERR]),
		.rose = text(sample, of[RDMASTAT_A_ROSE]),
		.time = number(of[RDMASTAT_A_TIME]),
	};
	/* The process may be gone, and its number another's. */
	record->owner.pid = 0;
	if (record->kind == RECORD_FAILURE)
		record->key.id = number(of[RDMASTAT_A_SERIAL]);
}

static struct link *parse_link(struct sample *sample, const struct attributes *attrs)
{
	struct link *link = arena_new(&sample->arena, struct link);

	link->has_state = attrs->of[RDMASTAT_A_LINK_STATE];
	link->state = number(attrs->of[RDMASTAT_A_LINK_STATE]);
	link->phys_state = number(attrs->of[RDMASTAT_A_PHYS_STATE]);
	link->mbps = number(attrs->of[RDMASTAT_A_RATE]);
	link->ethernet = attrs->of[RDMASTAT_A_ETHERNET];
	link->lost = attrs->of[RDMASTAT_A_LINK_LOST];
	link->dropped_at = number(attrs->of[RDMASTAT_A_DROPPED_AT]);
	link->returned_at = number(attrs->of[RDMASTAT_A_RETURNED_AT]);
	link->netdev = text(sample, attrs->of[RDMASTAT_A_NETDEV]);
	link->pci = text(sample, attrs->of[RDMASTAT_A_PCI]);
	return link;
}

int parse_record(const struct nlmsghdr *nlh, void *data)
{
	const struct parser *parser = data;
	struct sample *sample = parser->sample;
	struct attributes attrs = {};
	struct device *device = begin(parser, nlh, &attrs);
	struct record *record;

	if (!device)
		return MNL_CB_OK;

	record = arena_new(&sample->arena, struct record);
	record->kind = parser->kind;
	record->ifname = device->ifname;
	record->key.ifindex = device->ifindex;
	record->key.port = number(attrs.of[RDMASTAT_A_PORT]);
	record->key.cookie = number(attrs.of[RDMASTAT_A_NETNS_COOKIE]);
	record->key.id = number(attrs.of[RDMASTAT_A_ID]);
	record->owner.cookie = record->key.cookie;
	record->owner.inode = number(attrs.of[RDMASTAT_A_NETNS_INODE]);
	record->owner.pid = number(attrs.of[RDMASTAT_A_PID]);
	record->owner.comm = text(sample, attrs.of[RDMASTAT_A_KERNEL_NAME]);
	record->qps = number(attrs.of[RDMASTAT_A_QPS]);
	if (attrs.count[RDMASTAT_A_COUNTER])
		parse_values(sample, device, nlh, attrs.count[RDMASTAT_A_COUNTER], record);

	if (record->kind == RECORD_OWNER)
		parse_owner(sample, &attrs, record);
	else if (attrs.of[RDMASTAT_A_OWNER_KIND])
		record->owner.identity = parse_identity(sample, &attrs);

	if (record->kind == RECORD_NETNS || record->kind == RECORD_OWNER) {
		record->usage.lifespan_ms = number(attrs.of[RDMASTAT_A_LIFESPAN]);
		record->usage.sets = number(attrs.of[RDMASTAT_A_SETS]);
		record->usage.uncounted_qps = number(attrs.of[RDMASTAT_A_UNCOUNTED_QPS]);
		record->usage.missed_binds = number(attrs.of[RDMASTAT_A_MISSED_BINDS]);
	} else if (record->kind == RECORD_MR) {
		record->mr.size = number(attrs.of[RDMASTAT_A_LENGTH]);
	} else if (record->kind == RECORD_FLOW) {
		parse_flow(sample, nlh, &attrs, record);
	} else if (record->kind == RECORD_LINK) {
		record->link = parse_link(sample, &attrs);
	} else if (record->kind == RECORD_QP || record->kind == RECORD_FAILURE) {
		parse_connection(sample, &attrs, record);
	}
	DL_APPEND(sample->records[record->kind], record);
	return MNL_CB_OK;
}

static struct family *parse_family(struct sample *sample, const struct nlattr *nest, uint32_t port)
{
	const struct nlattr *commands = netlink_find_nested(nest, RDMASTAT_A_FAMILY_COMMANDS);
	const struct nlattr *age = netlink_find_nested(nest, RDMASTAT_A_FAMILY_AGE);
	struct family *family = arena_new(&sample->arena, struct family);

	family->name = text(sample, netlink_find_nested(nest, RDMASTAT_A_FAMILY_NAME)) ?: "";
	family->port = port;
	family->state = number(netlink_find_nested(nest, RDMASTAT_A_FAMILY_STATE));
	family->error = number(netlink_find_nested(nest, RDMASTAT_A_FAMILY_ERROR));
	family->has_age = age;
	family->age_ms = number(age);
	family->has_counts = commands;
	family->commands = number(commands);
	family->errors = number(netlink_find_nested(nest, RDMASTAT_A_FAMILY_ERRORS));
	return family;
}

static void parse_device(struct sample *sample, const struct attributes *attrs,
			 struct device *device)
{
	device->provider = text(sample, attrs->of[RDMASTAT_A_PROVIDER]);
	device->declined = text(sample, attrs->of[RDMASTAT_A_DECLINED]);
	device->decline_error = number(attrs->of[RDMASTAT_A_ERROR]);
	device->faults = number(attrs->of[RDMASTAT_A_FAULTS]);
	device->has_sets = attrs->of[RDMASTAT_A_SETS];
	device->sets = number(attrs->of[RDMASTAT_A_SETS]);
	device->max_sets = number(attrs->of[RDMASTAT_A_MAX_SETS]);
	device->has_missed_binds = attrs->of[RDMASTAT_A_MISSED_BINDS];
	device->missed_binds = number(attrs->of[RDMASTAT_A_MISSED_BINDS]);
	device->incomplete_netns = number(attrs->of[RDMASTAT_A_INCOMPLETE_NETNS]);
	device->incomplete_jobs = number(attrs->of[RDMASTAT_A_INCOMPLETE_JOBS]);
	device->has_watch = attrs->of[RDMASTAT_A_WATCH];
	device->watch = number(attrs->of[RDMASTAT_A_WATCH]);
	device->pending = number(attrs->of[RDMASTAT_A_PENDING]);
	device->dropped = number(attrs->of[RDMASTAT_A_DROPPED]);
	device->unchecked = number(attrs->of[RDMASTAT_A_UNCHECKED]);
	device->ignores_direct = attrs->of[RDMASTAT_A_IGNORES_DIRECT];
	device->gap_ms = number(attrs->of[RDMASTAT_A_GAP]);
	device->function = text(sample, attrs->of[RDMASTAT_A_FUNCTION]);
	device->resets = number(attrs->of[RDMASTAT_A_RESETS]);
	device->reset_at = number(attrs->of[RDMASTAT_A_TIME]);
	/* It was on its way to another namespace. */
	device->vanished_at = 0;
}

static void parse_owner_bytes(struct sample *sample, const struct attributes *attrs,
			      struct device *device)
{
	struct owner_bytes *bytes = arena_new(&sample->arena, struct owner_bytes);

	bytes->port = number(attrs->of[RDMASTAT_A_PORT]);
	bytes->offered = attrs->of[RDMASTAT_A_OWNER_BYTES];
	bytes->on = number(attrs->of[RDMASTAT_A_OWNER_BYTES]);
	bytes->obstacle = text(sample, attrs->of[RDMASTAT_A_OBSTACLE]);
	bytes->missed_qps = number(attrs->of[RDMASTAT_A_MISSED_RULES]);
	LL_APPEND(device->owner_bytes, bytes);
}

int parse_status(const struct nlmsghdr *nlh, void *data)
{
	const struct parser *parser = data;
	struct attributes attrs = {};
	struct device *device = begin(parser, nlh, &attrs);
	const struct nlattr *nest;
	struct family *family;

	if (!device)
		return MNL_CB_OK;

	if (attrs.of[RDMASTAT_A_PROVIDER])
		parse_device(parser->sample, &attrs, device);
	if (attrs.of[RDMASTAT_A_OWNER_BYTES] || attrs.of[RDMASTAT_A_OBSTACLE])
		parse_owner_bytes(parser->sample, &attrs, device);
	mnl_attr_for_each(nest, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(nest) != RDMASTAT_A_FAMILY)
			continue;
		family = parse_family(parser->sample, nest, number(attrs.of[RDMASTAT_A_PORT]));
		LL_APPEND(device->families, family);
	}
	return MNL_CB_OK;
}

int parse_vanished(const struct nlmsghdr *nlh, void *data)
{
	const struct parser *parser = data;
	struct attributes attrs = {};
	struct device *device = begin(parser, nlh, &attrs);

	if (device) {
		device->function = text(parser->sample, attrs.of[RDMASTAT_A_FUNCTION]) ?: "";
		device->vanished_at = number(attrs.of[RDMASTAT_A_ENDED]);
	}
	return MNL_CB_OK;
}

/* Takes only the device of a status message. */
int parse_device_name(const struct nlmsghdr *nlh, void *data)
{
	struct attributes attrs = {};

	/* The status of port 0 would pass a filter for any port. */
	if (!netlink_find(nlh, GENL_HDRLEN, RDMASTAT_A_PROVIDER))
		begin(data, nlh, &attrs);
	return MNL_CB_OK;
}

int parse_caller(const struct nlmsghdr *nlh, void *data)
{
	const struct parser *parser = data;

	parser->sample->caller = (struct caller){
		.known = true,
		.sees_node = netlink_find(nlh, GENL_HDRLEN, RDMASTAT_A_SEES_NODE),
		.jobs_are_owners = netlink_find(nlh, GENL_HDRLEN, RDMASTAT_A_JOBS_ARE_OWNERS),
		.kind = number(netlink_find(nlh, GENL_HDRLEN, RDMASTAT_A_OWNER_KIND)),
		.id = number(netlink_find(nlh, GENL_HDRLEN, RDMASTAT_A_OWNER_ID)),
	};
	return MNL_CB_OK;
}
