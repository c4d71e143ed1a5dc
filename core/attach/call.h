/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_CALL_H
#define _RDMASTAT_ATTACH_CALL_H

#include "../index.h"
#include "hooks.h"

/* One call through a wrapper. @driver has the op to go on to. */
struct hook_call {
	struct rdmastat_ref ref;
	const struct ib_device_ops *driver;
	int srcu_index;
};

struct rdmastat_device *hook_enter(struct hook_call *call, struct ib_device *ibdev);
int hook_leave(struct hook_call *call, int ret);

/* A wrapper has the name of its op. */
#define hook(dev, op) \
	((dev)->driver.op ? cmpxchg(&(dev)->ibdev->ops.op, (dev)->driver.op, op) : NULL)
#define unhook(dev, op)	cmpxchg(&(dev)->ibdev->ops.op, op, (dev)->driver.op)

#endif
