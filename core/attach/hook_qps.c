// SPDX-License-Identifier: GPL-2.0
/* Following the verbs of QPs. */
#include <compat/counter.h>
#include <compat/hook_qps.h>

#include "../destroy.h"
#include "../verbs.h"
#include "call.h"

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr,
		     struct ib_udata *udata)
{
	struct hook_call call;
	struct rdmastat_device *dev = hook_enter(&call, qp->device);
	int err = call.driver->create_qp(qp, attr, udata);

	if (dev && !err)
		rdmastat_qp_created(dev, qp);
	return hook_leave(&call, err);
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		     struct ib_udata *udata)
{
	struct hook_call call;
	struct rdmastat_device *dev = hook_enter(&call, qp->device);
	struct rdmastat_qp *record = dev ? rdmastat_qp_modifying(dev, qp, attr, mask) : NULL;
	int err = call.driver->modify_qp(qp, attr, mask, udata);

	if (record)
		rdmastat_qp_modified(dev, record, attr, mask, err);
	return hook_leave(&call, err);
}

static int unbind_qp(struct ib_qp *qp, u32 port)
{
	struct hook_call call;
	struct rdmastat_device *dev = hook_enter(&call, qp->device);

	if (dev && rdmastat_qp_leaving(dev, qp))
		return hook_leave(&call, 0);
	return hook_leave(&call, compat_unbind_qp(call.driver, qp, port));
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct hook_call call;
	struct rdmastat_device *dev = hook_enter(&call, qp->device);

	if (dev)
		return hook_leave(&call, rdmastat_qp_destroy(dev, qp, udata));
	return hook_leave(&call, call.driver->destroy_qp(qp, udata));
}

/* In this order, no QP gets a record whose end we would not see. */
void rdmastat_hook_qps(struct rdmastat_device *dev)
{
	hook(dev, destroy_qp);
	hook(dev, counter_unbind_qp);
	hook(dev, modify_qp);
	hook(dev, create_qp);
}

void rdmastat_unhook_qps(struct rdmastat_device *dev)
{
	unhook(dev, create_qp);
	unhook(dev, modify_qp);
	unhook(dev, counter_unbind_qp);
	unhook(dev, destroy_qp);
}
