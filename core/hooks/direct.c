// SPDX-License-Identifier: GPL-2.0
/* Following the commands that applications write themselves. */
#include "../model/direct.h"
#include "../model/direct_adopt.h"
#include "hooks.h"

#include <compat/hook_direct.h>

/* The device stays for as long as a method can be on its way here. */
static int run_method(struct uverbs_attr_bundle *attrs, enum rdmastat_method method)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, attrs->context->device);

	return rdmastat_call_leave(&call, rdmastat_direct_command(&dev->qps, attrs, method));
}

static int create_object(struct uverbs_attr_bundle *attrs)
{
	return run_method(attrs, RDMASTAT_METHOD_CREATE);
}

static int modify_object(struct uverbs_attr_bundle *attrs)
{
	return run_method(attrs, RDMASTAT_METHOD_MODIFY);
}

static int destroy_object(struct ib_uobject *uobject, enum rdma_remove_reason why,
			  struct uverbs_attr_bundle *attrs)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, uobject->context->device);

	if (!dev || !READ_ONCE(dev->qps.direct.uverbs.driver.destroy))
		return rdmastat_call_leave(&call, rdmastat_uverbs_destroy(uobject, why, attrs));
	return rdmastat_call_leave(&call, rdmastat_direct_destroy(&dev->qps, uobject, why, attrs));
}

static const struct rdmastat_object_ops wrappers = {
	.methods = { create_object, modify_object },
	.destroy = destroy_object,
};

/* The driver is about to destroy all the direct QPs of a context at once. */
static void begin_cleanup(struct rdmastat_call *call, struct ib_uverbs_file *file)
{
	struct ib_ucontext *context = rdmastat_uverbs_context_of(file);
	struct rdmastat_device *dev = rdmastat_call_enter(call, context->device);

	if (dev)
		rdmastat_direct_closing(&dev->qps, context);
}

/* With @must, ib_uverbs is known to have the device. */
static void install(struct rdmastat_device *dev, bool must)
{
	struct rdmastat_direct *direct = &dev->qps.direct;
	int err;

	mutex_lock(&direct->hook_lock);
	if (direct->awaits_table) {
		err = rdmastat_uverbs_install(&direct->uverbs, dev->base.ibdev, &wrappers);
		direct->awaits_table = err == -EAGAIN && !must;
		if (!err)
			compat_hook_cleanup(dev);
		else if (err != -EOPNOTSUPP && !direct->awaits_table)
			rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_METHODS);
	}
	mutex_unlock(&direct->hook_lock);
}

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, context->device);

	if (dev)
		install(dev, true);
	return rdmastat_call_leave(&call, call.driver->alloc_ucontext(context, udata));
}

/* These hooks outlast the provider, since taking them out waits for every verb. */
void rdmastat_hook_direct(struct rdmastat_device *dev, const struct rdmastat_direct_ops *ops)
{
	struct rdmastat_direct *direct = &dev->qps.direct;

	mutex_lock(&direct->hook_lock);
	if (!direct->uverbs.object_id && !rdmastat_closing(&dev->base)) {
		direct->uverbs.object_id = ops->object;
		direct->uverbs.method_ids[RDMASTAT_METHOD_CREATE] = ops->create;
		direct->uverbs.method_ids[RDMASTAT_METHOD_MODIFY] = ops->modify;
		direct->awaits_table = true;
	}
	mutex_unlock(&direct->hook_lock);

	hook(dev, alloc_ucontext);
	install(dev, false);
}

/* This may take long, so it comes while the device is still read. Destroys are still seen. */
void rdmastat_unhook_commands(struct rdmastat_device *dev)
{
	struct rdmastat_direct *direct = &dev->qps.direct;

	/* No provider and no new context can get into the table from now on. */
	mutex_lock(&direct->hook_lock);
	direct->awaits_table = false;
	mutex_unlock(&direct->hook_lock);

	rdmastat_direct_set_provider(&dev->qps, NULL);
	rdmastat_uverbs_restore_methods(&direct->uverbs);
}

void rdmastat_unhook_direct(struct rdmastat_device *dev)
{
	unhook(dev, alloc_ucontext);
	compat_unhook_cleanup(dev);
	rdmastat_uverbs_restore(&dev->qps.direct.uverbs);
}
