/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one load of the core leaves for the next, which may be of any release, and what a
 * device that is reset leaves for its successor. Each record is a nest of netlink attributes.
 * A number is a u64, and is left out if it is 0. A reader skips the records and attributes
 * that it does not know, so both lists may grow at their ends. Nothing else may change
 * without a new version, which older cores discard whole.
 */
#ifndef _RDMASTAT_UPGRADE_FORMAT_H
#define _RDMASTAT_UPGRADE_FORMAT_H

#include <linux/skbuff.h>
#include <net/netlink.h>

#include "../lib/totals.h"
#include "../model/owner.h"

#define RDMASTAT_FORMAT_VERSION	1

/* In this order, but that an owner's usages follow it, and a set's holds follow that. */
enum rdmastat_record_type {
	RECORD_DEVICE = 1,
	RECORD_PORT,
	RECORD_PORT_COUNTER,
	RECORD_SET_COUNTER,
	RECORD_OWNER,
	RECORD_USAGE,
	RECORD_FAILURE,
	RECORD_SET,
	RECORD_HOLD,
	RECORD_LINK,		/* with its port */
};

enum rdmastat_field_type {
	FIELD_VERSION = 1,
	FIELD_SAVED_AT,
	FIELD_GAP,
	FIELD_COUNTS_LOST,
	FIELD_HARDWARE_SETS,
	FIELD_ON_DEMAND,
	FIELD_MIN_INTERVAL,
	FIELD_MISSED_BINDS,
	FIELD_OWNER_UNKNOWN,
	FIELD_SERIAL,
	FIELD_DROPPED,
	FIELD_UNCHECKED,
	FIELD_PORT,
	FIELD_OWNER_BYTES,
	FIELD_EXACT,
	FIELD_COUNTER,		/* a nest with a name, repeated */
	FIELD_TRAFFIC,		/* the same */
	FIELD_NAME,		/* string */
	FIELD_KNOWN,
	FIELD_VALUE,
	FIELD_WRAPPED,
	FIELD_EARLIER,
	FIELD_WIDTH,
	FIELD_ABSENT,
	FIELD_DISABLED,
	FIELD_OWNED,
	FIELD_COUNTED,
	FIELD_OWNER_KIND,
	FIELD_OWNER_ID,
	FIELD_COOKIE,
	FIELD_INODE,
	FIELD_EXITED,
	FIELD_IS_HOST,
	FIELD_WHOLE_PORT,
	FIELD_STARTED,
	FIELD_ENDED,
	FIELD_RETIRED_AT,
	FIELD_HAS_IDENTITY,
	FIELD_UID,
	FIELD_COMM,		/* string */
	FIELD_HAS_HISTORY,
	FIELD_HAS_BEEN_READ,
	FIELD_METERED,
	FIELD_MISSED_RULES,
	FIELD_FAILURES,		/* a u32 for each cause */
	FIELD_QPN,
	FIELD_QP_TYPE,
	FIELD_PID,
	FIELD_PROCESS,		/* string */
	FIELD_HAS_PEER,
	FIELD_HAS_GIDS,
	FIELD_ROCE,
	FIELD_SGID_INDEX,
	FIELD_SGID,		/* 16 bytes */
	FIELD_DGID,		/* the same */
	FIELD_DLID,
	FIELD_DEST_QPN,
	FIELD_CAUSE,
	FIELD_VENDOR_ERR,
	FIELD_ACKED,
	FIELD_DATE,
	FIELD_ROSE,		/* string */
	FIELD_MODE_MASK,
	FIELD_MIXED,
	FIELD_OPEN,
	FIELD_NAMED,
	FIELD_HAS_OPTIONAL,
	FIELD_CONTEXT,
	FIELD_RESETS,
	FIELD_RESET_AT,
	FIELD_IS_RESET,
	FIELD_WAS_ACTIVE,
	FIELD_DISMISSED,
	FIELD_BONDED,
	FIELD_SUM,
	FIELD_DROPPED_AT,
	FIELD_RETURNED_AT,
};

/* A member of a struct that is saved as it is. A table of them ends with a zeroed one. */
struct rdmastat_field {
	u16 type;
	u16 offset;
	u16 size;
	enum { FORM_NUMBER, FORM_TEXT, FORM_BYTES } form;
};

extern const struct rdmastat_field rdmastat_device_fields[];
extern const struct rdmastat_field rdmastat_failures_fields[];
extern const struct rdmastat_field rdmastat_port_fields[];
extern const struct rdmastat_field rdmastat_link_fields[];
extern const struct rdmastat_field rdmastat_slot_fields[];
extern const struct rdmastat_field rdmastat_share_fields[];
extern const struct rdmastat_field rdmastat_owner_fields[];
extern const struct rdmastat_field rdmastat_identity_fields[];
extern const struct rdmastat_field rdmastat_usage_fields[];
extern const struct rdmastat_field rdmastat_port_usage_fields[];
extern const struct rdmastat_field rdmastat_failure_fields[];
extern const struct rdmastat_field rdmastat_set_fields[];

/* These return whether there was room. */
bool rdmastat_put_number(struct sk_buff *skb, int type, u64 value);
bool rdmastat_put_fields(struct sk_buff *skb, const struct rdmastat_field *fields,
			 const void *from);

/* What is absent or malformed is 0, or empty. */
u64 rdmastat_get_number(const struct nlattr *nest, int type);
const char *rdmastat_get_text(const struct nlattr *nest, int type);
void rdmastat_get_fields(const struct nlattr *nest, const struct rdmastat_field *fields, void *to);
void rdmastat_get_total(const struct nlattr *nest, struct rdmastat_totals *totals,
			unsigned int index);
bool rdmastat_get_owner(const struct nlattr *nest, struct rdmastat_owner *owner);

#endif
