// SPDX-License-Identifier: GPL-2.0
/*
 * A "counters" folder for the ports to which ib_core gave none, with the standard files that
 * the provider can fill. node_exporter gives up on the whole node if one port has no folder.
 */
#include "../ib/port_file.h"
#include "../model/file.h"
#include "../model/index.h"
#include "counters.h"

#define FOLDER		"counters"
/* Data is counted in words. */
#define WORD_SIZE	4

struct standard_file {
	struct ib_port_attribute attr;
	u8 direction;
	u8 unit;
};

/* The counter of @port that fills @file, or -1. */
static int source_of(const struct rdmastat_port *port, const struct standard_file *file)
{
	const struct rdmastat_slot *slots = port->layout->slots;
	unsigned int i;

	for (i = 0; i < port->layout->num; i++)
		if (rdmastat_slot_has(&slots[i], file->direction) &&
		    slots[i].counter->unit == file->unit)
			return i;
	return -1;
}

/* The device and its provider outlast the file, whose removal waits for its readers. */
static ssize_t show(struct ib_device *ibdev, u32 num, struct ib_port_attribute *attr, char *buf)
{
	const struct standard_file *file = container_of(attr, struct standard_file, attr);
	struct rdmastat_port *port;
	struct rdmastat_ref ref;
	u64 value;

	if (!rdmastat_device_get(&ref, ibdev->index))
		return -ENODEV;

	port = &ref.dev->ports[num];
	mutex_lock(&rdmastat_port_stats(port)->lock);
	value = rdmastat_file_read(&ref.dev->sets, num, source_of(port, file));
	mutex_unlock(&rdmastat_port_stats(port)->lock);
	rdmastat_device_put(&ref);
	return sysfs_emit(buf, "%llu\n", file->unit == RDMASTAT_BYTES ? value / WORD_SIZE : value);
}

#define STANDARD_FILE(name, direction, unit) \
	{ __ATTR(name, 0444, show, NULL), RDMASTAT_LINK_##direction, RDMASTAT_##unit }

static struct standard_file files[] = {
	STANDARD_FILE(port_xmit_data, TX, BYTES),
	STANDARD_FILE(port_rcv_data, RX, BYTES),
	STANDARD_FILE(port_xmit_packets, TX, PACKETS),
	STANDARD_FILE(port_rcv_packets, RX, PACKETS),
};

static struct attribute *no_files[] = { NULL };
static const struct attribute_group folder = { .name = FOLDER, .attrs = no_files };

static struct kobject *kobject_of(const struct rdmastat_port *port)
{
	return rdmastat_port_kobject(port->base->ibdev, port->num);
}

void rdmastat_counters_add_folders(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	if (dev->base.driver.process_mad)
		return;

	rdmastat_for_each_port(port, dev) {
		if (!port->num || !kobject_of(port))
			continue;
		port->link.has_folder = !sysfs_create_group(kobject_of(port), &folder);
		if (!port->link.has_folder)
			rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_MEMORY);
	}
}

void rdmastat_counters_remove_folders(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_for_each_port(port, dev) {
		if (port->link.has_folder)
			sysfs_remove_group(kobject_of(port), &folder);
		port->link.has_folder = false;
	}
}

void rdmastat_counters_add_files(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	unsigned int i;

	rdmastat_for_each_port(port, dev)
		for (i = 0; port->link.has_folder && i < ARRAY_SIZE(files); i++)
			if (source_of(port, &files[i]) >= 0 &&
			    sysfs_add_file_to_group(kobject_of(port), &files[i].attr.attr, FOLDER))
				atomic_or(RDMASTAT_FAULT_NO_MEMORY, &dev->base.provider.faults);
}

void rdmastat_counters_remove_files(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	unsigned int i;

	rdmastat_for_each_port(port, dev)
		for (i = 0; port->link.has_folder && i < ARRAY_SIZE(files); i++)
			sysfs_remove_file_from_group(kobject_of(port), &files[i].attr.attr, FOLDER);
}
