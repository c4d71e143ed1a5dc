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
	[KIND_TERM] = "term",
};

const char * const unit_names[] = {
	[UNIT_EVENTS] = "events",
	[UNIT_PACKETS] = "packets",
	[UNIT_BYTES] = "bytes",
	[UNIT_PAGES] = "pages",
	[UNIT_WORDS] = "words",
	[UNIT_TICKS] = "ticks",
	[UNIT_MICROSECONDS] = "microseconds",
	[UNIT_NONE] = "none",
};

const char * const driver_names[] = {
	[DRIVER_MLX5] = "mlx5",
	[DRIVER_MLX4] = "mlx4",
	[DRIVER_CXGB4] = "cxgb4",
	[DRIVER_BNXT_RE] = "bnxt_re",
	[DRIVER_IRDMA] = "irdma",
	[DRIVER_HNS] = "hns",
	[DRIVER_HFI1] = "hfi1",
	[DRIVER_EFA] = "efa",
	[DRIVER_ERDMA] = "erdma",
	[DRIVER_IONIC] = "ionic",
};

#define ENTRY(name, when, kind, unit, role, meaning, check)				\
	{ name, GROUP, DRIVER, PRESENT_##when, KIND_##kind, UNIT_##unit, ROLE_##role,	\
	  meaning, check },
#define COUNTER(name, ...)	ENTRY(#name, ALWAYS, __VA_ARGS__)
#define OPTIONAL(name, ...)	ENTRY(#name, IF_ENABLED, __VA_ARGS__)
#define RARE(name, ...)		ENTRY(#name, ABOVE_ZERO, __VA_ARGS__)
/* For a name that is no identifier. */
#define NAMED(name, ...)	ENTRY(name, ALWAYS, __VA_ARGS__)

const struct counter_info catalog[] = {
#define DRIVER DRIVER_ANY
#include "model/counters.def"
#include "model/link.def"
#undef DRIVER
#include "model/vendors/bnxt_re.def"
#include "model/vendors/cxgb4.def"
#include "model/vendors/efa.def"
#include "model/vendors/erdma.def"
#include "model/vendors/hfi1.def"
#include "model/vendors/hns.def"
#include "model/vendors/ionic.def"
#include "model/vendors/irdma.def"
#include "model/vendors/mlx4.def"
	{}
};

/* The entries of any driver come first. */
static const struct counter_info *find_common(const char *name)
{
	for (const struct counter_info *info = catalog; info->driver == DRIVER_ANY; info++)
		if (!strcmp(info->name, name))
			return info;
	return NULL;
}

/* @driver's own entry, or else the first that is any driver's, or else NULL. */
const struct counter_info *catalog_find(uint32_t driver, const char *name)
{
	static const char representor[] = "vport_";

	for (const struct counter_info *info = catalog; driver && info->name; info++)
		if (info->driver == driver && !fnmatch(info->name, name, 0))
			return info;
	/* A port that represents a function has that one's counters. */
	if (driver == DRIVER_MLX5 && !strncmp(name, representor, strlen(representor)))
		name += strlen(representor);
	return find_common(name);
}
