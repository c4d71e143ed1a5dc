/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UPGRADE_RESTORE_H
#define _RDMASTAT_UPGRADE_RESTORE_H

#include "../model/device.h"

/**
 * struct rdmastat_restore - taking in what the last load has left for one device
 * @dev: The device.
 * @records: Those.
 * @usages: The owners among them, each with a reference, until they have their sets again.
 * @gap_ms: Since the unload.
 * @hardware_sets: The owners' totals are of such sets.
 * @reset: They are from before a reset, and not from the last load.
 */
struct rdmastat_restore {
	struct rdmastat_device *dev;
	struct list_head records;
	struct list_head usages;
	u64 gap_ms;
	bool hardware_sets;
	bool reset;
};

/* In this order: see attach.c. */
void rdmastat_restore_begin(struct rdmastat_restore *restore, struct rdmastat_device *dev);
void rdmastat_restore_sets(struct rdmastat_restore *restore);
void rdmastat_restore_holds(struct rdmastat_restore *restore);
void rdmastat_restore_end(struct rdmastat_restore *restore);

#endif
