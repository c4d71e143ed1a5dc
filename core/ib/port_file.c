// SPDX-License-Identifier: GPL-2.0
/*
 * Standing in for one of ib_core's files of a port. sysfs looks up a file's attribute at
 * each read, so the file itself stays, and whoever has it open notices nothing.
 */
#include <compat/ib_core.h>

#include "peek.h"
#include "port_file.h"

/* NULL if ib_core's port is not laid out as we think. */
struct kobject *rdmastat_port_kobject(struct ib_device *ibdev, u32 port)
{
	struct compat_ib_port *ib_port = (void *)ibdev->port_data[port].sysfs;

	return ib_port && rdmastat_peek(&ib_port->ibdev) == ibdev ? &ib_port->kobj : NULL;
}

static struct kernfs_node *get_node(struct ib_device *ibdev, u32 port, const char *folder,
				    const char *name)
{
	struct kobject *kobj = rdmastat_port_kobject(ibdev, port);
	struct kernfs_node *parent, *node;

	if (!kobj)
		return NULL;
	if (!folder)
		return sysfs_get_dirent(kobj->sd, name);

	parent = sysfs_get_dirent(kobj->sd, folder);
	node = parent ? sysfs_get_dirent(parent, name) : NULL;
	sysfs_put(parent);
	return node;
}

/* Have @attr answer for the file of its name. Returns what did, or NULL if there is no file. */
struct ib_port_attribute *rdmastat_port_file_swap(struct ib_device *ibdev, u32 port,
						  const char *folder,
						  struct ib_port_attribute *attr)
{
	struct kernfs_node *node = get_node(ibdev, port, folder, attr->attr.name);
	struct attribute *old = node ? xchg(&node->priv, &attr->attr) : NULL;

	sysfs_put(node);
	return old ? container_of(old, struct ib_port_attribute, attr) : NULL;
}

/* What answers for that file now. It has a reader, and so cannot go. */
struct ib_port_attribute *rdmastat_port_file_find(struct ib_device *ibdev, u32 port,
						  const char *folder, const char *name)
{
	struct kernfs_node *node = get_node(ibdev, port, folder, name);
	struct attribute *attr = node ? READ_ONCE(node->priv) : NULL;

	sysfs_put(node);
	return attr ? container_of(attr, struct ib_port_attribute, attr) : NULL;
}
