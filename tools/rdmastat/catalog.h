/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CATALOG_H
#define _RDMASTAT_CATALOG_H

#include <stdbool.h>

/* An entry of Documentation/counters.rst. A name may be in several groups. */
struct catalog_entry {
	const char *name;
	const char *group;
	const char *kind;
	const char *unit;
	const char *meaning;
	const char *check;
};

/* It ends with a NULL name. */
extern const struct catalog_entry catalog[];

const struct catalog_entry *catalog_find(const char *name);
bool catalog_is(const char *name, const char *kind);
bool catalog_is_optional(const char *name);
const char *catalog_rate_unit(const char *name);

#endif
