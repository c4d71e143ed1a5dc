// SPDX-License-Identifier: GPL-2.0
/* What each counter means. */
#include "model/catalog.h"

const char * const kind_names[] = {
	[KIND_TRAFFIC] = "traffic",
	[KIND_ERROR] = "error",
	[KIND_CONGESTION] = "congestion",
	[KIND_PAGING] = "paging",
	[KIND_GAUGE] = "gauge",
};

const char * const unit_names[] = {
	[UNIT_EVENTS] = "events",
	[UNIT_PACKETS] = "packets",
	[UNIT_BYTES] = "bytes",
	[UNIT_PAGES] = "pages",
	[UNIT_NONE] = "none",
};

#define ENTRY(name, optional, kind, unit, role, meaning, check) \
	{ #name, GROUP, optional, KIND_##kind, UNIT_##unit, ROLE_##role, meaning, check },
#define COUNTER(name, ...)	ENTRY(name, false, __VA_ARGS__)
#define OPTIONAL(name, ...)	ENTRY(name, true, __VA_ARGS__)

const struct counter_info catalog[] = {
#include "model/counters.def"
	{}
};

/* The first entry of that name. NULL for the counters of other drivers. */
const struct counter_info *catalog_find(const char *name)
{
	for (const struct counter_info *info = catalog; info->name; info++)
		if (!strcmp(info->name, name))
			return info;
	return NULL;
}
