// SPDX-License-Identifier: GPL-2.0
/*
 * Wrapping the methods of one type of a driver's objects. These do not go through
 * ib_device_ops, but through a table that ib_uverbs makes for each device.
 */
#include <compat/ib_uverbs.h>
#include <linux/module.h>

#include "peek.h"
#include "uverbs.h"

/* For every device. A caller may still be reading it when its device is freed. */
static struct uverbs_obj_idr_type our_type;
static DEFINE_SPINLOCK(our_type_lock);

static const struct uverbs_object_def *find_object(const struct uapi_definition *def, u16 id)
{
	const struct uverbs_object_def *found = NULL;

	for (; def && def->kind != UAPI_DEF_END && !found; def++) {
		if (def->kind == UAPI_DEF_CHAIN)
			found = find_object(def->chain, id);
		else if (def->kind == UAPI_DEF_CHAIN_OBJ_TREE && def->chain_obj_tree->id == id &&
			 def->chain_obj_tree->type_attrs)
			found = def->chain_obj_tree;
	}
	return found;
}

/* What the driver declares is public, and so can check what we find in private. */
static bool read_declaration(struct rdmastat_uverbs *uverbs, const struct ib_device *ibdev)
{
	const struct uverbs_object_def *object = find_object(ibdev->driver_def, uverbs->object_id);
	unsigned int i, method;

	if (!object || object->type_attrs->obj_size != sizeof(struct ib_uobject))
		return false;

	uverbs->type = object->type_attrs;
	uverbs->driver.destroy =
		container_of(uverbs->type, struct uverbs_obj_idr_type, type)->destroy_object;
	for (method = 0; method < RDMASTAT_NUM_METHODS; method++) {
		for (i = 0; i < object->num_methods; i++)
			if ((*object->methods)[i]->id == uverbs->method_ids[method])
				uverbs->driver.methods[method] = (*object->methods)[i]->handler;
		if (!uverbs->driver.methods[method])
			return false;
	}
	return true;
}

struct search {
	const struct ib_device *ibdev;
	struct compat_uverbs_device *found;
};

/* The table goes with the device, whose release is in ib_uverbs. */
static int get_if_ours(struct device *child, void *data)
{
	struct compat_uverbs_device *device = container_of(child, typeof(*device), dev);
	struct search *search = data;

	if (!child->class || strcmp(child->class->name, "infiniband_verbs"))
		return 0;

	if (rdmastat_peek(&device->ib_dev) != search->ibdev ||
	    rdmastat_peek(&device->cdev.kobj.parent) != &child->kobj ||
	    !try_module_get(device->cdev.owner))
		return 0;

	get_device(child);
	search->found = device;
	return 1;
}

static void put_uverbs_device(struct compat_uverbs_device *device)
{
	struct module *owner = device->cdev.owner;

	put_device(&device->dev);
	module_put(owner);
}

static void *lookup(const struct rdmastat_uverbs *uverbs, u32 key)
{
	return radix_tree_lookup(&uverbs->device->uapi->radix,
				 uapi_key_obj(uverbs->object_id) | key);
}

/* Leaves alone the NULL that an unplug has written. */
static bool swap_method(struct rdmastat_uverbs *uverbs, unsigned int method,
			const struct rdmastat_object_ops *old,
			const struct rdmastat_object_ops *new)
{
	struct compat_uverbs_method *entry =
		lookup(uverbs, uapi_key_ioctl_method(uverbs->method_ids[method]));

	return entry && cmpxchg(&entry->handler, old->methods[method],
				new->methods[method]) == old->methods[method];
}

/* In this order, nothing is made whose end we would not see. */
static int swap_all(struct rdmastat_uverbs *uverbs, const struct ib_device *ibdev)
{
	struct compat_uverbs_api *api = rdmastat_peek(&uverbs->device->uapi);
	enum rdma_driver_id driver_id;
	struct uverbs_api_object *object;
	unsigned int method;

	if (get_kernel_nofault(driver_id, &api->driver_id) || driver_id != ibdev->ops.driver_id)
		return -EPROTO;

	object = lookup(uverbs, 0);
	if (!object)
		return -EOPNOTSUPP;

	spin_lock(&our_type_lock);
	memcpy(&our_type.type, uverbs->type, sizeof(our_type.type));
	our_type.destroy_object = uverbs->ours->destroy;
	spin_unlock(&our_type_lock);
	if (cmpxchg(&object->type_attrs, uverbs->type, &our_type.type) != uverbs->type)
		return -EPROTO;

	WRITE_ONCE(uverbs->object, object);
	uverbs->has_methods = true;
	for (method = 0; method < RDMASTAT_NUM_METHODS; method++)
		if (!swap_method(uverbs, method, &uverbs->driver, uverbs->ours))
			return -EPROTO;
	return 0;
}

/*
 * Returns -EAGAIN while ib_uverbs does not have the device, -EOPNOTSUPP if that has no such
 * objects, and -EPROTO if the table is not as expected. In every case the caller calls
 * rdmastat_uverbs_restore() in the end. @ours is the same for all devices.
 */
int rdmastat_uverbs_install(struct rdmastat_uverbs *uverbs, struct ib_device *ibdev,
			    const struct rdmastat_object_ops *ours)
{
	struct search search = { .ibdev = ibdev };

	if (!ibdev->dev.parent || !read_declaration(uverbs, ibdev))
		return -EOPNOTSUPP;
	if (!device_for_each_child(ibdev->dev.parent, &search, get_if_ours))
		return -EAGAIN;

	uverbs->ours = ours;
	uverbs->device = search.found;
	return swap_all(uverbs, ibdev);
}

/* On return no method is on its way to us. That waits for every verb of the device. */
void rdmastat_uverbs_restore_methods(struct rdmastat_uverbs *uverbs)
{
	unsigned int method;

	if (!uverbs->has_methods)
		return;

	uverbs->has_methods = false;
	for (method = 0; method < RDMASTAT_NUM_METHODS; method++)
		swap_method(uverbs, method, uverbs->ours, &uverbs->driver);
	/* ib_uverbs copies the attributes, and may sleep, after it has the handler. */
	synchronize_srcu(&uverbs->device->disassociate_srcu);
}

/* A destroy may still be on its way to us afterwards. */
void rdmastat_uverbs_restore(struct rdmastat_uverbs *uverbs)
{
	rdmastat_uverbs_restore_methods(uverbs);
	if (uverbs->object)
		cmpxchg(&uverbs->object->type_attrs, &our_type.type, uverbs->type);
	if (uverbs->device)
		put_uverbs_device(uverbs->device);
	uverbs->device = NULL;
	WRITE_ONCE(uverbs->object, NULL);
}

/* Through whatever is in the table now. */
int rdmastat_uverbs_destroy(struct ib_uobject *uobject, enum rdma_remove_reason why,
			    struct uverbs_attr_bundle *attrs)
{
	const struct uverbs_obj_type *type = READ_ONCE(uobject->uapi_object->type_attrs);

	return container_of(type, struct uverbs_obj_idr_type, type)->destroy_object(uobject, why,
										    attrs);
}

struct ib_ucontext *rdmastat_uverbs_context_of(const struct ib_uverbs_file *file)
{
	return ((const struct compat_uverbs_file *)file)->ucontext;
}

static bool is_as_expected(const struct rdmastat_uverbs *uverbs, const struct ib_ucontext *context)
{
	const struct compat_uverbs_file *file = (const void *)context->ufile;
	gfp_t flags;

	return rdmastat_peek(&file->device) == uverbs->device &&
	       !get_kernel_nofault(flags, &file->idr.xa_flags) && (flags & XA_FLAGS_TRACK_FREE);
}

/*
 * The first object of the type, at or after *@id, that no destroy has begun on. It lasts
 * for as long as the caller holds up our destroy, which it must do already. The caller
 * also holds the restrack entry of @context.
 */
struct ib_uobject *rdmastat_uverbs_next_object(const struct rdmastat_uverbs *uverbs,
					       const struct ib_ucontext *context,
					       unsigned long *id)
{
	struct compat_uverbs_file *file = (void *)context->ufile;
	struct ib_uobject *uobject;

	if (!is_as_expected(uverbs, context))
		return ERR_PTR(-EPROTO);

	rcu_read_lock();
	xa_for_each_start(&file->idr, *id, uobject, *id)
		if (uobject->uapi_object == uverbs->object &&
		    atomic_read_acquire(&uobject->usecnt) >= 0 && READ_ONCE(uobject->object))
			break;
	rcu_read_unlock();
	return uobject;
}
