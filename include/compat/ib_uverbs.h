/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first fields of structs that are private to ib_uverbs. core/ib/uverbs.c checks what
 * it finds before it trusts them.
 */
#ifndef _RDMASTAT_COMPAT_IB_UVERBS_H
#define _RDMASTAT_COMPAT_IB_UVERBS_H

#include <linux/cdev.h>
#include <linux/radix-tree.h>
#include <linux/srcu.h>
#include <rdma/uverbs_ioctl.h>

struct compat_uverbs_method {
	int (*handler)(struct uverbs_attr_bundle *attrs);
};

struct compat_uverbs_api {
	struct radix_tree_root radix;
	enum rdma_driver_id driver_id;
};

struct compat_uverbs_device {
	refcount_t refcount;
	u32 num_comp_vectors;
	struct completion comp;
	struct device dev;
	const struct attribute_group *groups[2];
	struct ib_device *ib_dev;
	int devnum;
	struct cdev cdev;
	struct rb_root xrcd_tree;
	struct mutex xrcd_tree_mutex; /* not ours to take */
	struct srcu_struct disassociate_srcu;
	struct mutex lists_mutex; /* nor this */
	struct list_head files;
	struct compat_uverbs_api *uapi;
};

struct compat_uverbs_file {
	struct kref ref;
	struct compat_uverbs_device *device;
	struct mutex ucontext_lock; /* not ours to take */
	struct ib_ucontext *ucontext;
	void *default_async_file;
	struct list_head list;
	struct rw_semaphore hw_destroy_rwsem;
	spinlock_t uobjects_lock; /* nor this */
	struct list_head uobjects;
	struct mutex umap_lock; /* nor this */
	struct list_head umaps;
	struct page *disassociate_page;
	struct xarray idr;
};

#endif
