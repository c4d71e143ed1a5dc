/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_RETAIN_H
#define _RDMASTAT_MODEL_RETAIN_H

#include "set.h"

/**
 * struct rdmastat_retention - sets that are not to be freed yet
 * @users: QPs whose destroy may have seen one of @sets.
 * @sets: Those that such QPs were moved from or to.
 */
struct rdmastat_retention {
	unsigned int users;
	struct list_head sets;
};

/* These are called with base->lock held. */
struct rdmastat_retention *rdmastat_retention_get(struct rdmastat_retention *retention);
void rdmastat_retention_put(struct rdmastat_retention *retention);
void rdmastat_retain(struct rdmastat_retention *retention, struct rdmastat_set *set);
struct rdma_counter *rdmastat_retained_by_current(struct rdmastat_retention *retention);

#endif
