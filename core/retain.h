/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_RETAIN_H
#define _RDMASTAT_RETAIN_H

#include "set.h"

/* The kernel's QPs hold theirs for life, which must not keep users' sets too. */
static inline struct rdmastat_retention *rdmastat_retention_of(struct rdmastat_device *dev,
							       const struct ib_qp *ibqp)
{
	return ibqp->uobject ? &dev->user_retention : &dev->kernel_retention;
}

/* Called with dev->lock held. */
struct rdmastat_retention *rdmastat_retention_get(struct rdmastat_retention *retention);
void rdmastat_retention_put(struct rdmastat_retention *retention);
void rdmastat_retain(struct rdmastat_retention *retention, struct rdmastat_set *set);
struct rdma_counter *rdmastat_retained_by_current(struct rdmastat_retention *retention);

#endif
