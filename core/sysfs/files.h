/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYSFS_FILES_H
#define _RDMASTAT_SYSFS_FILES_H

#include "../model/device.h"

void rdmastat_files_add(struct rdmastat_device *dev);
void rdmastat_files_remove(struct rdmastat_device *dev);

#endif
