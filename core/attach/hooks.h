/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_HOOKS_H
#define _RDMASTAT_ATTACH_HOOKS_H

#include "../device.h"

void rdmastat_hook_stats(struct rdmastat_device *dev);
void rdmastat_hook_qps(struct rdmastat_device *dev);
void rdmastat_unhook(struct rdmastat_device *dev);
void rdmastat_hooks_drain(void);

#endif
