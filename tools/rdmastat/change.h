/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CHANGE_H
#define _RDMASTAT_CHANGE_H

#include "config.h"
#include "netlink.h"

/* A number, or optional counters by name and index. */
struct value {
	unsigned int number;
	struct json_object *counters;
};

/* What one rule does to one port. */
struct change {
	const struct rule *rule;
	const char *device;
	struct port_id id;
	struct value from, to;
	bool made;
};

bool change_prepare(struct change *change, struct config *config);
int change_make(const struct change *change, const struct value *value);
bool change_had_effect(const struct change *change);
bool change_may_skip(const struct change *change, int error);
void change_describe(const struct change *change, struct json_object *record);

#endif
