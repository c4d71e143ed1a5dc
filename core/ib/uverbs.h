/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_UVERBS_H
#define _RDMASTAT_IB_UVERBS_H

#include <rdma/uverbs_std_types.h>

enum rdmastat_method {
	RDMASTAT_METHOD_CREATE,
	RDMASTAT_METHOD_MODIFY,
	RDMASTAT_NUM_METHODS
};

/* What is called for one type of a driver's objects. */
struct rdmastat_object_ops {
	int (*methods[RDMASTAT_NUM_METHODS])(struct uverbs_attr_bundle *attrs);
	typeof_member(struct uverbs_obj_idr_type, destroy_object) destroy;
};

/**
 * struct rdmastat_uverbs - our place in a device's table of uverbs methods
 * @object_id: The type of object. It and @method_ids are filled in by the user.
 * @method_ids: Its methods.
 * @driver: What the table had.
 * @ours: What it has now.
 * @device: The uverbs device, with a reference on it and on its module, or NULL.
 * @object: The table's entry for the type, while our destroy is there.
 * @type: What that pointed to.
 * @has_methods: Those of @ours may be in the table.
 */
struct rdmastat_uverbs {
	u16 object_id;
	u16 method_ids[RDMASTAT_NUM_METHODS];
	struct rdmastat_object_ops driver;
	const struct rdmastat_object_ops *ours;
	struct compat_uverbs_device *device;
	struct uverbs_api_object *object;
	const struct uverbs_obj_type *type;
	bool has_methods;
};

int rdmastat_uverbs_install(struct rdmastat_uverbs *uverbs, struct ib_device *ibdev,
			    const struct rdmastat_object_ops *ours);
void rdmastat_uverbs_restore_methods(struct rdmastat_uverbs *uverbs);
void rdmastat_uverbs_restore(struct rdmastat_uverbs *uverbs);
int rdmastat_uverbs_destroy(struct ib_uobject *uobject, enum rdma_remove_reason why,
			    struct uverbs_attr_bundle *attrs);
struct ib_ucontext *rdmastat_uverbs_context_of(const struct ib_uverbs_file *file);
struct ib_uobject *rdmastat_uverbs_next_object(const struct rdmastat_uverbs *uverbs,
					       const struct ib_ucontext *context,
					       unsigned long *id);

#endif
