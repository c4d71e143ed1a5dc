/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UPGRADE_SAVE_H
#define _RDMASTAT_UPGRADE_SAVE_H

#include "../model/device.h"

void rdmastat_upgrade_save(struct rdmastat_device *dev, struct list_head *records);
void rdmastat_upgrade_save_for_reset(struct rdmastat_device *dev, struct list_head *records);

#endif
