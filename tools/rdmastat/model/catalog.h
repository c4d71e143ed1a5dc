/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CATALOG_H
#define _RDMASTAT_MODEL_CATALOG_H

#include "util/base.h"

/* Only a gauge can fall. */
enum counter_kind { KIND_TRAFFIC, KIND_ERROR, KIND_CONGESTION, KIND_PAGING, KIND_GAUGE };

enum counter_unit { UNIT_EVENTS, UNIT_PACKETS, UNIT_BYTES, UNIT_PAGES, UNIT_NONE };

/* What a counter is to "top", whatever its driver calls it. */
enum counter_role {
	ROLE_NONE,
	ROLE_TX_BYTES,
	ROLE_RX_BYTES,
	ROLE_TX_PACKETS,
	ROLE_RX_PACKETS,
	ROLE_FAULTS,
	ROLE_INVALIDATIONS,
	ROLE_PREFETCHES,
	NUM_ROLES
};

/* An entry of counters.def. A name may be in several groups. */
struct counter_info {
	const char *name;
	const char *group;
	bool optional;
	enum counter_kind kind;
	enum counter_unit unit;
	enum counter_role role;
	const char *meaning;
	const char *check;
};

extern const char * const kind_names[];
extern const char * const unit_names[];
/* It ends with a NULL name. */
extern const struct counter_info catalog[];

const struct counter_info *catalog_find(const char *name);

#endif
