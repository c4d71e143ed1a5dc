// SPDX-License-Identifier: GPL-2.0
/* The members that are saved as they are, and their way into attributes and back. */
#include "../model/device.h"
#include "format.h"

#define MEMBER(form, type, of, member) \
	{ FIELD_##type, offsetof(struct rdmastat_##of, member), \
	  sizeof_field(struct rdmastat_##of, member), form }
/* These have 1, 4 or 8 bytes. */
#define NUMBER(...)	MEMBER(FORM_NUMBER, __VA_ARGS__)
#define TEXT(...)	MEMBER(FORM_TEXT, __VA_ARGS__)
#define BYTES(...)	MEMBER(FORM_BYTES, __VA_ARGS__)

const struct rdmastat_field rdmastat_device_fields[] = {
	NUMBER(GAP, device, base.gap_ms),
	NUMBER(RESETS, device, base.resets),
	NUMBER(RESET_AT, device, base.reset_at),
	NUMBER(BONDED, device, base.bonded),
	NUMBER(ON_DEMAND, device, base.scheduler.on_demand),
	NUMBER(MIN_INTERVAL, device, base.scheduler.min_interval_ms),
	NUMBER(MISSED_BINDS, device, usages.missed_binds),
	NUMBER(OWNER_UNKNOWN, device, usages.owner_unknown),
	{}
};

const struct rdmastat_field rdmastat_failures_fields[] = {
	NUMBER(SERIAL, failures, last_serial),
	NUMBER(DROPPED, failures, dropped),
	NUMBER(UNCHECKED, failures, unchecked),
	{}
};

const struct rdmastat_field rdmastat_port_fields[] = {
	NUMBER(OWNER_BYTES, port_sets, meters.wanted),
	{}
};

const struct rdmastat_field rdmastat_link_fields[] = {
	NUMBER(DROPPED_AT, link_history, dropped_at),
	NUMBER(RETURNED_AT, link_history, returned_at),
	NUMBER(WAS_ACTIVE, link_history, was_active),
	NUMBER(DISMISSED, link_history, dismissed),
	{}
};

const struct rdmastat_field rdmastat_slot_fields[] = {
	NUMBER(WIDTH, slot, width),
	NUMBER(SUM, slot, sum),
	{}
};

const struct rdmastat_field rdmastat_share_fields[] = {
	NUMBER(OWNED, share, owned),
	NUMBER(COUNTED, share, counted),
	{}
};

const struct rdmastat_field rdmastat_owner_fields[] = {
	NUMBER(OWNER_KIND, owner, kind),
	NUMBER(OWNER_ID, owner, id),
	NUMBER(COOKIE, owner, cookie),
	NUMBER(INODE, owner, inode),
	NUMBER(EXITED, owner, exited),
	{}
};

const struct rdmastat_field rdmastat_identity_fields[] = {
	NUMBER(UID, identity, uid),
	TEXT(COMM, identity, comm),
	TEXT(NAME, identity, name),
	{}
};

const struct rdmastat_field rdmastat_usage_fields[] = {
	NUMBER(WHOLE_PORT, usage, whole_port),
	NUMBER(STARTED, usage, started),
	NUMBER(ENDED, usage, ended),
	NUMBER(RETIRED_AT, usage, retired_at),
	NUMBER(DROPPED, usage, dropped_failures),
	{}
};

const struct rdmastat_field rdmastat_port_usage_fields[] = {
	NUMBER(MISSED_BINDS, port_usage, missed_binds),
	NUMBER(HAS_BEEN_READ, port_usage, has_been_read),
	NUMBER(METERED, port_usage, metered),
	NUMBER(MISSED_RULES, port_usage, missed_rules),
	{}
};

const struct rdmastat_field rdmastat_failure_fields[] = {
	NUMBER(SERIAL, failure, serial),
	NUMBER(PORT, failure, port),
	NUMBER(QPN, failure, qpn),
	NUMBER(DATE, failure, date),
	NUMBER(RETIRED_AT, failure, recorded_at),
	NUMBER(QP_TYPE, failure, connection.type),
	NUMBER(STARTED, failure, connection.created),
	TEXT(PROCESS, failure, connection.comm),
	NUMBER(HAS_PEER, failure, connection.peer.known),
	NUMBER(HAS_GIDS, failure, connection.peer.has_gids),
	NUMBER(ROCE, failure, connection.peer.roce),
	NUMBER(SGID_INDEX, failure, connection.peer.sgid_index),
	BYTES(SGID, failure, connection.peer.sgid),
	BYTES(DGID, failure, connection.peer.dgid),
	NUMBER(DLID, failure, connection.peer.dlid),
	NUMBER(DEST_QPN, failure, connection.peer.qpn),
	NUMBER(ENDED, failure, verdict.time),
	NUMBER(CAUSE, failure, verdict.cause),
	NUMBER(VENDOR_ERR, failure, verdict.vendor_err),
	NUMBER(ACKED, failure, verdict.acked),
	{}
};

const struct rdmastat_field rdmastat_set_fields[] = {
	NUMBER(MODE_MASK, set, key.grouping.mode.mask),
	NUMBER(QP_TYPE, set, key.grouping.qp_type),
	NUMBER(MIXED, set, mixed),
	NUMBER(OPEN, set, open),
	NUMBER(NAMED, set, named),
	NUMBER(HAS_OPTIONAL, set, has_optional),
	{}
};

static u64 load(const void *from, u16 size)
{
	switch (size) {
	case sizeof(u8):
		return *(const u8 *)from;
	case sizeof(u32):
		return *(const u32 *)from;
	default:
		return *(const u64 *)from;
	}
}

static void store(void *to, u16 size, u64 value)
{
	switch (size) {
	case sizeof(u8):
		*(u8 *)to = value;
		break;
	case sizeof(u32):
		*(u32 *)to = value;
		break;
	default:
		*(u64 *)to = value;
	}
}

bool rdmastat_put_number(struct sk_buff *skb, int type, u64 value)
{
	return !value || !nla_put(skb, type, sizeof(value), &value);
}

static bool put_field(struct sk_buff *skb, const struct rdmastat_field *field, const void *from)
{
	switch (field->form) {
	case FORM_NUMBER:
		return rdmastat_put_number(skb, field->type, load(from, field->size));
	case FORM_TEXT:
		return !nla_put_string(skb, field->type, from);
	default:
		return !nla_put(skb, field->type, field->size, from);
	}
}

bool rdmastat_put_fields(struct sk_buff *skb, const struct rdmastat_field *fields, const void *from)
{
	for (; fields->type; fields++)
		if (!put_field(skb, fields, from + fields->offset))
			return false;
	return true;
}

u64 rdmastat_get_number(const struct nlattr *nest, int type)
{
	const struct nlattr *attr = nla_find_nested(nest, type);

	return attr && nla_len(attr) == sizeof(u64) ? nla_get_u64(attr) : 0;
}

const char *rdmastat_get_text(const struct nlattr *nest, int type)
{
	const struct nlattr *attr = nla_find_nested(nest, type);

	return attr && memchr(nla_data(attr), '\0', nla_len(attr)) ? nla_data(attr) : "";
}

void rdmastat_get_fields(const struct nlattr *nest, const struct rdmastat_field *fields, void *to)
{
	const struct nlattr *attr;

	for (; fields->type; fields++) {
		if (fields->form == FORM_NUMBER) {
			store(to + fields->offset, fields->size,
			      rdmastat_get_number(nest, fields->type));
		} else if (fields->form == FORM_TEXT) {
			strscpy(to + fields->offset, rdmastat_get_text(nest, fields->type),
				fields->size);
		} else {
			attr = nla_find_nested(nest, fields->type);
			if (attr)
				nla_memcpy(to + fields->offset, attr, fields->size);
		}
	}
}

/* A raw value that is known shows a wrap that has happened since. */
void rdmastat_get_total(const struct nlattr *nest, struct rdmastat_totals *totals,
			unsigned int index)
{
	totals->stats->value[index] = rdmastat_get_number(nest, FIELD_VALUE);
	totals->wrapped[index] = rdmastat_get_number(nest, FIELD_WRAPPED);
	__assign_bit(index, totals->known, rdmastat_get_number(nest, FIELD_KNOWN));
}

/* Returns false if it is of a kind that we do not know. */
bool rdmastat_get_owner(const struct nlattr *nest, struct rdmastat_owner *owner)
{
	rdmastat_get_fields(nest, rdmastat_owner_fields, owner);
	return rdmastat_get_number(nest, FIELD_OWNER_KIND) <= RDMASTAT_OWNER_MAX;
}
