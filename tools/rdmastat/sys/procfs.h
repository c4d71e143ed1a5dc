/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_PROCFS_H
#define _RDMASTAT_SYS_PROCFS_H

#include "model/sample.h"

void procfs_describe_owners(struct sample *sample);
bool procfs_has_cgroup2(void);

#endif
