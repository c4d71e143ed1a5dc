// SPDX-License-Identifier: GPL-2.0
/*
 * Entering and leaving our wrappers in ib_device.ops, which is each device's own
 * copy. A caller may have fetched a wrapper just before it was taken out, and
 * then finds no device of ours: it goes on to whatever is in the ops by then.
 */
#include "call.h"

/* Keeps our text loaded, as a device reference keeps the device. */
DEFINE_STATIC_SRCU(hooks_srcu);

/* A wrapper may put call->ref for a while. Afterwards it can find another device, or none. */
struct rdmastat_device *rdmastat_call_get_device(struct rdmastat_call *call,
						 struct ib_device *ibdev)
{
	if (rdmastat_device_get(&call->ref, ibdev->index) && call->ref.dev->base.ibdev != ibdev)
		rdmastat_device_put(&call->ref);
	call->driver = call->ref.dev ? &call->ref.dev->base.driver : &ibdev->ops;
	return call->ref.dev;
}

struct rdmastat_device *rdmastat_call_enter(struct rdmastat_call *call, struct ib_device *ibdev)
{
	call->srcu_index = srcu_read_lock(&hooks_srcu);
	/* To sparse, this is a reference and not a lock. */
	__release(&hooks_srcu);
	return rdmastat_call_get_device(call, ibdev);
}

/* Returns @ret. */
int rdmastat_call_leave(struct rdmastat_call *call, int ret)
{
	rdmastat_device_put(&call->ref);
	__acquire(&hooks_srcu);
	srcu_read_unlock(&hooks_srcu, call->srcu_index);
	return ret;
}

/* Wait for those on their way into a wrapper, in one, and on their way out. */
void rdmastat_calls_drain(void)
{
	synchronize_rcu_tasks();
	synchronize_srcu(&hooks_srcu);
	synchronize_rcu_tasks();
}
