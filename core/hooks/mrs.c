// SPDX-License-Identifier: GPL-2.0
/* Following the verbs of MRs. */
#include <compat/hook_mrs.h>

#include "../model/mr.h"
#include "hooks.h"

static struct ib_mr *registered(struct rdmastat_call *call, struct ib_mr *mr, int access)
{
	if (call->ref.dev && !IS_ERR(mr))
		rdmastat_mr_registered(call->ref.dev->mrs, mr, access);
	rdmastat_call_leave(call, 0);
	return mr;
}

static struct ib_mr *register_memory(const struct compat_mr_args *args)
{
	struct rdmastat_call call;

	rdmastat_call_enter(&call, args->pd->device);
	return registered(&call, compat_reg_user_mr(call.driver, args), args->access);
}

static struct ib_mr *register_dmabuf(const struct compat_mr_args *args)
{
	struct rdmastat_call call;

	rdmastat_call_enter(&call, args->pd->device);
	return registered(&call, compat_reg_dmabuf(call.driver, args), args->access);
}

static struct ib_mr *reg_dm_mr(struct ib_pd *pd, struct ib_dm *dm,
			       struct ib_dm_mr_attr *attr, struct uverbs_attr_bundle *attrs)
{
	struct rdmastat_call call;

	rdmastat_call_enter(&call, pd->device);
	return registered(&call, call.driver->reg_dm_mr(pd, dm, attr, attrs), 0);
}

/* NULL means that the MR was changed in place, which cannot make or unmake ODP. */
static struct ib_mr *rereg_user_mr(struct ib_mr *old, int flags, u64 start, u64 length,
				   u64 iova, int access, struct ib_pd *pd,
				   struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, old->device);
	struct ib_mr *new;

	new = call.driver->rereg_user_mr(old, flags, start, length, iova, access, pd, udata);
	if (dev && !IS_ERR_OR_NULL(new))
		rdmastat_mr_replaced(dev->mrs, old, new, flags, access);
	rdmastat_call_leave(&call, 0);
	return new;
}

/* The driver frees the MR. If it fails instead, ib_core lists it no more. */
static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, mr->device);

	if (dev)
		rdmastat_mr_deregistering(dev->mrs, mr);
	return rdmastat_call_leave(&call, call.driver->dereg_mr(mr, udata));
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
