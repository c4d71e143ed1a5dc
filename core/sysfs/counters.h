/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYSFS_COUNTERS_H
#define _RDMASTAT_SYSFS_COUNTERS_H

#include "../model/device.h"

/* These are called with none of the device's locks held. The files go before their provider. */
void rdmastat_counters_add_folders(struct rdmastat_device *dev);
void rdmastat_counters_remove_folders(struct rdmastat_device *dev);
void rdmastat_counters_add_files(struct rdmastat_device *dev);
void rdmastat_counters_remove_files(struct rdmastat_device *dev);

#endif
