// SPDX-License-Identifier: GPL-2.0
/*
 * Following the verbs of MRs. Pinning memory can take minutes, so these let go of
 * the device while the driver works, and do not hold up its removal.
 */
#include <compat/hook_mrs.h>

#include "../model/mr.h"
#include "hooks.h"

/* Gives @op, which is the driver's and so stays when the device goes. */
#define put_device_for(call, op) ({		\
	typeof(op) __op = (op);			\
						\
	rdmastat_device_put(&(call)->ref);	\
	__op;					\
})

/* The driver frees the MR. If it fails instead, ib_core lists it no more. */
static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, mr->device);

	if (dev && dev->mrs)
		rdmastat_mr_deregistering(dev->mrs, mr);
	return rdmastat_call_leave(&call, put_device_for(&call, call.driver->dereg_mr)(mr, udata));
}

/* The device may have been attached anew, and we would not yet see an MR go. */
static struct rdmastat_mrs *get_mrs(struct rdmastat_call *call, struct ib_device *ibdev)
{
	struct rdmastat_device *dev = rdmastat_call_get_device(call, ibdev);

	return dev && READ_ONCE(ibdev->ops.dereg_mr) == dereg_mr ? dev->mrs : NULL;
}

static struct ib_mr *registered(struct rdmastat_call *call, struct ib_pd *pd, struct ib_mr *mr,
				int access)
{
	struct rdmastat_mrs *mrs = get_mrs(call, pd->device);

	if (mrs && !IS_ERR(mr))
		rdmastat_mr_registered(mrs, mr, access);
	rdmastat_call_leave(call, 0);
	return mr;
}

static struct ib_mr *register_memory(const struct compat_mr_args *args)
{
	struct rdmastat_call call;
	struct ib_mr *mr;

	rdmastat_call_enter(&call, args->pd->device);
	mr = compat_reg_user_mr(put_device_for(&call, call.driver->reg_user_mr), args);
	return registered(&call, args->pd, mr, args->access);
}

static struct ib_mr *register_dmabuf(const struct compat_mr_args *args)
{
	struct rdmastat_call call;
	struct ib_mr *mr;

	rdmastat_call_enter(&call, args->pd->device);
	mr = compat_reg_dmabuf(put_device_for(&call, call.driver->reg_user_mr_dmabuf), args);
	return registered(&call, args->pd, mr, args->access);
}

static struct ib_mr *reg_dm_mr(struct ib_pd *pd, struct ib_dm *dm,
			       struct ib_dm_mr_attr *attr, struct uverbs_attr_bundle *attrs)
{
	struct rdmastat_call call;
	struct ib_mr *mr;

	rdmastat_call_enter(&call, pd->device);
	mr = put_device_for(&call, call.driver->reg_dm_mr)(pd, dm, attr, attrs);
	return registered(&call, pd, mr, 0);
}

/* NULL means that the MR was changed in place, which cannot make or unmake ODP. */
static struct ib_mr *rereg_user_mr(struct ib_mr *old, int flags, u64 start, u64 length,
				   u64 iova, int access, struct ib_pd *pd,
				   struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_mrs *mrs;
	struct ib_mr *new;

	rdmastat_call_enter(&call, old->device);
	new = put_device_for(&call, call.driver->rereg_user_mr)(old, flags, start, length, iova,
								access, pd, udata);
	mrs = get_mrs(&call, old->device);
	if (mrs && !IS_ERR_OR_NULL(new))
		rdmastat_mr_replaced(mrs, old, new, flags, access);
	rdmastat_call_leave(&call, 0);
	return new;
}

/* In this order, no MR gets a record whose end we would not see. */
void rdmastat_hook_mrs(struct rdmastat_device *dev)
{
	if (!dev->mrs)
		return;

	hook(dev, dereg_mr);
	hook(dev, rereg_user_mr);
	hook(dev, reg_dm_mr);
	hook(dev, reg_user_mr_dmabuf);
	hook(dev, reg_user_mr);
}

void rdmastat_unhook_mrs(struct rdmastat_device *dev)
{
	unhook(dev, reg_user_mr);
	unhook(dev, reg_user_mr_dmabuf);
	unhook(dev, reg_dm_mr);
	unhook(dev, rereg_user_mr);
	unhook(dev, dereg_mr);
}
