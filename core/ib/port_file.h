/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_PORT_FILE_H
#define _RDMASTAT_IB_PORT_FILE_H

#include <rdma/ib_sysfs.h>
#include <rdma/ib_verbs.h>

struct kobject *rdmastat_port_kobject(struct ib_device *ibdev, u32 port);

/* @folder is NULL for a file of the port's own. */
struct ib_port_attribute *rdmastat_port_file_swap(struct ib_device *ibdev, u32 port,
						  const char *folder,
						  struct ib_port_attribute *attr);
struct ib_port_attribute *rdmastat_port_file_find(struct ib_device *ibdev, u32 port,
						  const char *folder, const char *name);

#endif
