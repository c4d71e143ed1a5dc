/* SPDX-License-Identifier: GPL-2.0 */
/* The wrappers whose signatures differ. They call two that the includer defines. */
#ifndef _RDMASTAT_COMPAT_HOOK_MRS_H
#define _RDMASTAT_COMPAT_HOOK_MRS_H

#include <compat/config.h>
#include <rdma/ib_verbs.h>

struct compat_mr_args {
	struct ib_pd *pd;
	u64 start, length, iova;
	int fd, access;
	void *request;
	void *dmah;
};

#define compat_reg_user_mr_fn	typeof(((struct ib_device *)NULL)->ops.reg_user_mr)
#define compat_reg_dmabuf_fn	typeof(((struct ib_device *)NULL)->ops.reg_user_mr_dmabuf)

static struct ib_mr *register_memory(const struct compat_mr_args *args);
static struct ib_mr *register_dmabuf(const struct compat_mr_args *args);

#ifdef HAVE_REG_MR_DMAH

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				 int access, struct ib_dmah *dmah, struct ib_udata *udata)
{
	struct compat_mr_args args = { pd, start, length, iova, 0, access, udata, dmah };

	return register_memory(&args);
}

static struct ib_mr *reg_user_mr_dmabuf(struct ib_pd *pd, u64 start, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs)
{
	struct compat_mr_args args = { pd, start, length, iova, fd, access, attrs, dmah };

	return register_dmabuf(&args);
}

static struct ib_mr *compat_reg_user_mr(compat_reg_user_mr_fn op,
					const struct compat_mr_args *args)
{
	return op(args->pd, args->start, args->length, args->iova,
		  args->access, args->dmah, args->request);
}

static struct ib_mr *compat_reg_dmabuf(compat_reg_dmabuf_fn op, const struct compat_mr_args *args)
{
	return op(args->pd, args->start, args->length, args->iova,
		  args->fd, args->access, args->dmah, args->request);
}

#else

#ifdef HAVE_DMABUF_ATTR_BUNDLE
#define compat_dmabuf_request	uverbs_attr_bundle
#else
#define compat_dmabuf_request	ib_udata
#endif

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				 int access, struct ib_udata *udata)
{
	struct compat_mr_args args = { pd, start, length, iova, 0, access, udata };

	return register_memory(&args);
}

static struct ib_mr *reg_user_mr_dmabuf(struct ib_pd *pd, u64 start, u64 length, u64 iova,
					int fd, int access, struct compat_dmabuf_request *request)
{
	struct compat_mr_args args = { pd, start, length, iova, fd, access, request };

	return register_dmabuf(&args);
}

static struct ib_mr *compat_reg_user_mr(compat_reg_user_mr_fn op,
					const struct compat_mr_args *args)
{
	return op(args->pd, args->start, args->length, args->iova,
		  args->access, args->request);
}

static struct ib_mr *compat_reg_dmabuf(compat_reg_dmabuf_fn op, const struct compat_mr_args *args)
{
	return op(args->pd, args->start, args->length, args->iova,
		  args->fd, args->access, args->request);
}

#endif

#endif
