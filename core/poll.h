/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_POLL_H
#define _RDMASTAT_POLL_H

#include "model/device.h"

void rdmastat_poll_init(struct rdmastat_device *dev);
void rdmastat_poll_start(struct rdmastat_device *dev);
void rdmastat_poll_stop(struct rdmastat_device *dev);

#endif
