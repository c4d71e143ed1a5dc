// SPDX-License-Identifier: GPL-2.0
/* What each counter means. */
#include <fnmatch.h>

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

const char * const driver_names[] = {
	[DRIVER_MLX4] = "mlx4",
	[DRIVER_CXGB4] = "cxgb4",
	[DRIVER_BNXT_RE] = "bnxt_re",
	[DRIVER_IRDMA] = "irdma",
	[DRIVER_HNS] = "hns",
	[DRIVER_HFI1] = "hfi1",
	[DRIVER_EFA] = "efa",
	[DRIVER_ERDMA] = "erdma",
};

#define ENTRY(name, optional, kind, unit, role, meaning, check) \
	{ name, GROUP, DRIVER, optional, KIND_##kind, UNIT_##unit, ROLE_##role, meaning, check },
#define COUNTER(name, ...)	ENTRY(#name, false, __VA_ARGS__)
#define OPTIONAL(name, ...)	ENTRY(#name, true, __VA_ARGS__)
/* For a name that is no identifier. */
#define NAMED(name, ...)	ENTRY(name, false, __VA_ARGS__)

const struct counter_info catalog[] = {
#define DRIVER DRIVER_ANY
#include "model/counters.def"
#undef DRIVER
#include "model/vendors/bnxt_re.def"
#include "model/vendors/cxgb4.def"
#include "model/vendors/efa.def"
#include "model/vendors/erdma.def"
#include "model/vendors/hfi1.def"
#include "model/vendors/hns.def"
#include "model/vendors/irdma.def"
#include "model/vendors/mlx4.def"
	{}
};

/* @driver's own entry, or else the first of counters.def, or else NULL. */
const struct counter_info *catalog_find(uint32_t driver, const char *name)
{
	const struct counter_info *common = NULL;

	for (const struct counter_info *info = catalog; info->name; info++) {
		if (info->driver == DRIVER_ANY) {
			if (!common && !strcmp(info->name, name))
				common = info;
		} else if (info->driver == driver && !fnmatch(info->name, name, 0)) {
			return info;
		}
	}
	return common;
}
