/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYSFS_H
#define _RDMASTAT_SYSFS_H

#include "port.h"

void rdmastat_sysfs_add(struct rdmastat_port *port);
void rdmastat_sysfs_remove(struct rdmastat_port *port);

#endif
