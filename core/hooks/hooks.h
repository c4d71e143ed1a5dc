/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_HOOKS_HOOKS_H
#define _RDMASTAT_HOOKS_HOOKS_H

#include "call.h"

/* Unhooking what is not hooked does nothing. */
void rdmastat_hook_stats(struct rdmastat_device *dev);
void rdmastat_unhook_stats(struct rdmastat_device *dev);
void rdmastat_hook_links(struct rdmastat_device *dev);
void rdmastat_unhook_links(struct rdmastat_device *dev);
void rdmastat_hook_events(struct rdmastat_device *dev);
void rdmastat_unhook_events(struct rdmastat_device *dev);
void rdmastat_hook_qps(struct rdmastat_device *dev);
void rdmastat_unhook_qps(struct rdmastat_device *dev);
void rdmastat_hook_direct(struct rdmastat_device *dev, const struct rdmastat_direct_ops *ops);
void rdmastat_unhook_commands(struct rdmastat_device *dev);
void rdmastat_unhook_direct(struct rdmastat_device *dev);
void rdmastat_hook_mrs(struct rdmastat_device *dev);
void rdmastat_unhook_mrs(struct rdmastat_device *dev);
void rdmastat_hook_flows(struct rdmastat_device *dev);
void rdmastat_unhook_flows(struct rdmastat_device *dev);
int rdmastat_hook_netns(void);
void rdmastat_unhook_netns(void);

#endif
