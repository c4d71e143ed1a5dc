/* SPDX-License-Identifier: GPL-2.0 */
/* What hw/mana must know of mana_ib, which has no public header. */
#ifndef _RDMASTAT_COMPAT_MANA_H
#define _RDMASTAT_COMPAT_MANA_H

#include <compat/config.h>
#include <linux/module.h>
#include <net/mana/gdma.h>
#include <rdma/ib_verbs.h>

/* The start of struct mana_ib_dev. */
struct compat_mana_ib_dev {
	struct ib_device ibdev;
	struct gdma_dev *gdma_dev;
	u64 adapter_handle;
};

/*
 * No probe can see a private struct. But mana_ib got its adapter, and with it that
 * handle, before it got RC QPs, and those show in the public header. The provider
 * checks gdma_dev at run time, and firmware checks the handle.
 */
#ifdef HAVE_MANA_RNIC
#define COMPAT_MANA_HAS_ADAPTER		true
#else
#define COMPAT_MANA_HAS_ADAPTER		false
#endif

/* MODULE_IMPORT_NS() takes a token before 6.13, and a string since. */
#define COMPAT_IMPORT_NET_MANA()	MODULE_INFO(import_ns, "NET_MANA")

#endif
