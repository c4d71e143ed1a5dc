/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CATALOG_H
#define _RDMASTAT_MODEL_CATALOG_H

#include "util/base.h"

/* Only a gauge can fall. A term is no counter, but something else that "explain" knows. */
enum counter_kind { KIND_TRAFFIC, KIND_ERROR, KIND_CONGESTION, KIND_PAGING, KIND_GAUGE, KIND_TERM };

enum counter_unit {
	UNIT_EVENTS,
	UNIT_PACKETS,
	UNIT_BYTES,
	UNIT_PAGES,
	UNIT_WORDS,
	UNIT_TICKS,
	UNIT_MICROSECONDS,
	UNIT_NONE
};

/* When the module sends a counter. */
enum counter_presence { PRESENT_ALWAYS, PRESENT_IF_ENABLED, PRESENT_ABOVE_ZERO };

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
	/* For a driver that has no total, such as one that counts IPv4 and IPv6 apart. */
	ROLE_TX_BYTES_PART,
	ROLE_RX_BYTES_PART,
	ROLE_TX_PACKETS_PART,
	ROLE_RX_PACKETS_PART,
	NUM_ROLES,
	ROLE_FIRST_PART = ROLE_TX_BYTES_PART
};

/* The values of enum rdma_driver_id, of which older headers lack some. */
enum driver {
	DRIVER_ANY	= 0,
	DRIVER_MLX5	= 1,
	DRIVER_MLX4	= 2,
	DRIVER_CXGB4	= 4,
	DRIVER_BNXT_RE	= 6,
	DRIVER_IRDMA	= 9,
	DRIVER_HNS	= 12,
	DRIVER_RXE	= 14,
	DRIVER_HFI1	= 15,
	DRIVER_EFA	= 17,
	DRIVER_ERDMA	= 19,
	DRIVER_MANA	= 20,
	DRIVER_IONIC	= 21,
};

/* An entry of counters.def or vendors/. A name may be in several groups. */
struct counter_info {
	/* In an entry for one driver it may have wildcards, as for a counter of each lane. */
	const char *name;
	const char *group;
	enum driver driver;
	enum counter_presence presence;
	enum counter_kind kind;
	enum counter_unit unit;
	enum counter_role role;
	const char *meaning;
	const char *check;
};

extern const char * const kind_names[];
extern const char * const unit_names[];
extern const char * const driver_names[];
/* It ends with a NULL name. */
extern const struct counter_info catalog[];

const struct counter_info *catalog_find(uint32_t driver, const char *name);

#endif
