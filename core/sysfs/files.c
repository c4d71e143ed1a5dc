// SPDX-License-Identifier: GPL-2.0
/*
 * hw_counters for the ports and devices to which ib_core gave none. The files
 * are made on the real device alone, never on its shadows in other namespaces.
 */
#include <compat/ib_core.h>
#include <linux/slab.h>
#include <rdma/ib_sysfs.h>

#include "../model/file.h"
#include "files.h"

#define MAX_LIFESPAN_MS	10000
#define LIFESPAN_FILE	UINT_MAX

struct counter_file {
	union {
		struct attribute attr;
		struct ib_port_attribute port_attr;
		struct device_attribute device_attr;
	};
	struct rdmastat_sets *sets;
	struct rdmastat_port *port;
	unsigned int index;
};

struct rdmastat_files {
	struct attribute_group group;
	const struct attribute_group *groups[2];
	struct attribute *attrs[RDMASTAT_MAX_COUNTERS + 2];
	unsigned int num_files;
	struct counter_file file[RDMASTAT_MAX_COUNTERS + 1];
};

static ssize_t file_show(struct attribute *attr, char *buf)
{
	struct counter_file *file = container_of(attr, struct counter_file, attr);
	struct rdma_hw_stats *stats = rdmastat_port_stats(file->port);
	u64 value;

	if (file->index == LIFESPAN_FILE) {
		value = jiffies_to_msecs(READ_ONCE(stats->lifespan));
	} else {
		mutex_lock(&stats->lock);
		value = rdmastat_file_read(file->sets, file->port->num, file->index);
		mutex_unlock(&stats->lock);
	}
	return sysfs_emit(buf, "%llu\n", value);
}

static ssize_t lifespan_store(struct attribute *attr, const char *buf, size_t count)
{
	struct counter_file *file = container_of(attr, struct counter_file, attr);
	int msecs, err;

	err = kstrtoint(buf, 10, &msecs);
	if (err)
		return err;
	if (msecs < 0 || msecs > MAX_LIFESPAN_MS)
		return -EINVAL;

	WRITE_ONCE(rdmastat_port_stats(file->port)->lifespan, msecs_to_jiffies(msecs));
	return count;
}

static ssize_t port_show(struct ib_device *ibdev, u32 port_num,
			 struct ib_port_attribute *attr, char *buf)
{
	return file_show(&attr->attr, buf);
}

static ssize_t port_store(struct ib_device *ibdev, u32 port_num,
			  struct ib_port_attribute *attr, const char *buf,
			  size_t count)
{
	return lifespan_store(&attr->attr, buf, count);
}

static ssize_t device_show(struct device *device, struct device_attribute *attr,
			   char *buf)
{
	return file_show(&attr->attr, buf);
}

static ssize_t device_store(struct device *device, struct device_attribute *attr,
			    const char *buf, size_t count)
{
	return lifespan_store(&attr->attr, buf, count);
}

static void add_file(struct rdmastat_files *files, struct rdmastat_port *port,
		     const char *name, unsigned int index)
{
	struct counter_file *file = &files->file[files->num_files];
	bool writable = index == LIFESPAN_FILE;

	sysfs_attr_init(&file->attr);
	file->attr.name = name;
	file->attr.mode = writable ? 0644 : 0444;
	file->port = port;
	file->index = index;
	if (port->num) {
		file->port_attr.show = port_show;
		file->port_attr.store = writable ? port_store : NULL;
	} else {
		file->device_attr.show = device_show;
		file->device_attr.store = writable ? device_store : NULL;
	}
	files->attrs[files->num_files++] = &file->attr;
}

static int create_group(struct rdmastat_sets *sets, struct rdmastat_port *port,
			struct rdmastat_files *files)
{
	const struct rdmastat_layout *layout = port->layout;
	struct ib_device *ibdev = port->base->ibdev;
	unsigned int i;

	for (i = 0; i < layout->num; i++)
		if (!rdmastat_layout_optional(layout, i) && !layout->slots[i].absent &&
		    !rdmastat_slot_has(&layout->slots[i], RDMASTAT_RARE))
			add_file(files, port, layout->descs[i].name, i);
	add_file(files, port, "lifespan", LIFESPAN_FILE);
	for (i = 0; i < files->num_files; i++)
		files->file[i].sets = sets;

	files->group.name = "hw_counters";
	files->group.attrs = files->attrs;
	files->groups[0] = &files->group;
	if (port->num)
		return ib_port_register_client_groups(ibdev, port->num, files->groups);
	return sysfs_create_groups(&ibdev->dev.kobj, files->groups);
}

static void add_port(struct rdmastat_sets *sets, struct rdmastat_port *port)
{
	struct rdmastat_files *files;
	int err;

	if (port->stock.stats || !port->layout->num)
		return;

	files = kzalloc(sizeof(*files), GFP_KERNEL);
	err = files ? create_group(sets, port, files) : -ENOMEM;
	if (err) {
		dev_warn(&port->base->ibdev->dev,
			 "rdmastat: cannot make hw_counters for port %u (%pe)\n",
			 port->num, ERR_PTR(err));
		atomic_or(RDMASTAT_FAULT_NO_MEMORY, &port->base->provider.faults);
		kfree(files);
		return;
	}
	port->files = files;
}

static void remove_port(struct rdmastat_port *port)
{
	struct ib_device *ibdev = port->base->ibdev;

	if (!port->files)
		return;

	if (port->num)
		ib_port_unregister_client_groups(ibdev, port->num, port->files->groups);
	else
		sysfs_remove_groups(&ibdev->dev.kobj, port->files->groups);
	kfree(port->files);
	port->files = NULL;
}

/* Called with the provider attached, and none of the device's locks held. */
void rdmastat_files_add(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_for_each_port(port, dev)
		add_port(&dev->sets, port);
}

void rdmastat_files_remove(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_for_each_port(port, dev)
		remove_port(port);
}
