/* SPDX-License-Identifier: GPL-2.0 */
/* What hw/mana must know of mana_ib, which has no public header. */
#ifndef _RDMASTAT_COMPAT_MANA_H
#define _RDMASTAT_COMPAT_MANA_H

#include <linux/module.h>
#include <linux/version.h>
#include <net/mana/gdma.h>
#include <rdma/ib_verbs.h>

/* The start of struct mana_ib_dev. */
struct compat_mana_ib_dev {
	struct ib_device ibdev;
	struct gdma_dev *gdma_dev;
	u64 adapter_handle;
};

#define COMPAT_SERIES_IS(major, minor) \
	(LINUX_VERSION_MAJOR == (major) && LINUX_VERSION_PATCHLEVEL == (minor))

/*
 * No probe can see a private struct. Add a series here after comparing
 * drivers/infiniband/hw/mana/mana_ib.h with the above.
 */
#define COMPAT_MANA_LAYOUT_CHECKED \
	(COMPAT_SERIES_IS(6, 12) || COMPAT_SERIES_IS(7, 3))

/* MODULE_IMPORT_NS() takes a token before 6.13, and a string since. */
#define COMPAT_IMPORT_NET_MANA()	MODULE_INFO(import_ns, "NET_MANA")

#endif
