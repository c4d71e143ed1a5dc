/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_RETAIN_H
#define _RDMASTAT_MODEL_RETAIN_H

#include "set.h"

/**
 * struct rdmastat_retention - a reason not to free some sets yet
 * @sets: Their device's.
 * @bit: Theirs in set->retained_by. An owner's set can have QPs of every kind.
 * @users: QPs whose destroy may have seen one of them.
 */
struct rdmastat_retention {
	struct rdmastat_sets *sets;
	u8 bit;
	unsigned int users;
};

/* These are called with base->lock held. */
struct rdmastat_retention *rdmastat_retention_get(struct rdmastat_retention *retention);
void rdmastat_retention_put(struct rdmastat_retention *retention);
void rdmastat_retain(struct rdmastat_retention *retention, struct rdmastat_set *set);
struct rdma_counter *rdmastat_retained_by_current(struct rdmastat_sets *sets);

#endif
