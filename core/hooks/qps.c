// SPDX-License-Identifier: GPL-2.0
/* Following the verbs of QPs. */
#include <compat/counter.h>
#include <compat/hook_qps.h>
#include <rdma/uverbs_ioctl.h>

#include "../model/destroy.h"
#include "../model/direct.h"
#include "../model/place.h"
#include "../model/watch_verbs.h"
#include "hooks.h"

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr,
		     struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, qp->device);
	int err = call.driver->create_qp(qp, attr, udata);

	if (dev && !err)
		rdmastat_qp_created(&dev->qps, qp);
	return rdmastat_call_leave(&call, err);
}

static const struct ib_ucontext *context_of(const struct ib_udata *udata)
{
	return udata ? container_of(udata, struct uverbs_attr_bundle, driver_udata)->context : NULL;
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		     struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, qp->device);
	struct rdmastat_qp *record;
	bool teardown;
	int err;

	record = dev ? rdmastat_qp_modifying(&dev->qps, qp, attr, mask) : NULL;
	if (!record)
		return rdmastat_call_leave(&call, call.driver->modify_qp(qp, attr, mask, udata));

	teardown = rdmastat_watch_is_teardown(record, attr, mask);
	if (teardown)
		rdmastat_watch_teardown(record);
	err = call.driver->modify_qp(qp, attr, mask, udata);
	if (!err)
		rdmastat_watch_modified(record, attr, mask);
	if (teardown)
		rdmastat_watch_resume(record);
	rdmastat_qp_modified(record, attr, mask, context_of(udata), err);
	return rdmastat_call_leave(&call, err);
}

static int unbind_qp(struct ib_qp *qp, u32 port)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, qp->device);

	if (dev && rdmastat_qp_leaving(&dev->qps, qp))
		return rdmastat_call_leave(&call, 0);
	return rdmastat_call_leave(&call, compat_unbind_qp(call.driver, qp, port));
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, qp->device);

	if (dev)
		return rdmastat_call_leave(&call, rdmastat_qp_destroy(&dev->qps, qp, udata));
	return rdmastat_call_leave(&call, call.driver->destroy_qp(qp, udata));
}

static void dealloc_ucontext(struct ib_ucontext *context)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, context->device);

	call.driver->dealloc_ucontext(context);
	if (dev) {
		rdmastat_direct_closed(&dev->qps, context);
		rdmastat_qps_context_closed(&dev->qps, context);
	}
	rdmastat_call_leave(&call, 0);
}

/* In this order, nothing gets a record whose end we would not see. */
void rdmastat_hook_qps(struct rdmastat_device *dev)
{
	hook(dev, dealloc_ucontext);
	hook(dev, destroy_qp);
	if (rdmastat_sets_in_hardware(&dev->sets))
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
	unhook(dev, dealloc_ucontext);
}
