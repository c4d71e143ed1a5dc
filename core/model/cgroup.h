/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CGROUP_H
#define _RDMASTAT_MODEL_CGROUP_H

#include <linux/cgroup.h>

struct cgroup *rdmastat_cgroup_get_job(struct task_struct *task);
bool rdmastat_cgroup_removed(const struct cgroup *cgroup);
struct cgroup *rdmastat_cgroup_get_by_id(u64 id);

#endif
