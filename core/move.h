/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MOVE_H
#define _RDMASTAT_MOVE_H

#include "model/device.h"

void rdmastat_move_prepare(struct rdmastat_device *dev);
void rdmastat_move_finish(struct rdmastat_device *dev);

/* Nobody else can reach @dev during either. */
void rdmastat_move_save(struct rdmastat_device *dev);
void rdmastat_move_restore(struct rdmastat_device *dev);
void rdmastat_move_exit(void);

#endif
