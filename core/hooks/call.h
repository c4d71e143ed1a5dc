/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_HOOKS_CALL_H
#define _RDMASTAT_HOOKS_CALL_H

#include "../model/index.h"

/* One call through a wrapper. @driver has the op to go on to. */
struct rdmastat_call {
	struct rdmastat_ref ref;
	const struct ib_device_ops *driver;
	int srcu_index;
};

struct rdmastat_device *rdmastat_call_enter(struct rdmastat_call *call, struct ib_device *ibdev);
struct rdmastat_device *rdmastat_call_get_device(struct rdmastat_call *call,
						 struct ib_device *ibdev);
int rdmastat_call_leave(struct rdmastat_call *call, int ret);
void rdmastat_calls_drain(void);

/* A wrapper has the name of its op. */
#define hook(dev, op) \
	((dev)->base.driver.op ? \
	 cmpxchg(&(dev)->base.ibdev->ops.op, (dev)->base.driver.op, op) : NULL)
#define unhook(dev, op)	cmpxchg(&(dev)->base.ibdev->ops.op, op, (dev)->base.driver.op)

#endif
