/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_SYSFS_H
#define _RDMASTAT_SYS_SYSFS_H

#include "util/memory.h"

#define RDMA_CLASS	"/sys/class/infiniband"

const char *sysfs_read(struct obstack *arena, const char *folder, const char *name);
bool sysfs_is_virtual(const char *function);

#endif
