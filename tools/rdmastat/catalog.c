// SPDX-License-Identifier: GPL-2.0
/* What each counter means. */
#include "catalog.h"
#include "rdmastat.h"

const struct catalog_entry catalog[] = {
#include "catalog.inc"
	{}
};

/* NULL for the counters of other drivers. */
const struct catalog_entry *catalog_find(const char *name)
{
	static struct json_object *positions;

	if (!positions) {
		positions = new_object();
		for (size_t i = ARRAY_SIZE(catalog) - 1; i--;)
			add_number(positions, catalog[i].name, i);
	}
	return get(positions, name) ? &catalog[get_number(positions, name)] : NULL;
}

bool catalog_is(const char *name, const char *kind)
{
	const struct catalog_entry *entry = catalog_find(name);

	return entry && !strcmp(entry->kind, kind);
}

bool catalog_is_optional(const char *name)
{
	const struct catalog_entry *entry = catalog_find(name);

	return entry && strstr(entry->group, "optional");
}

const char *catalog_rate_unit(const char *name)
{
	const struct catalog_entry *entry = catalog_find(name);

	return entry && !strcmp(entry->unit, "bytes") ? "B/s" : "/s";
}
