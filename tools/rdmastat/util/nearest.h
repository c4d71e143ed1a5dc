/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_NEAREST_H
#define _RDMASTAT_UTIL_NEAREST_H

#include "util/memory.h"

/* Of the names that were considered, the one that is most like @typed. */
struct nearest {
	const char *typed;
	/* NULL until there has been one. It is not copied. */
	const char *name;
	size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *name);
const char *nearest_hint(const struct nearest *nearest);

#endif
