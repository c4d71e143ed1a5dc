/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIRECT_H
#define _RDMASTAT_MODEL_DIRECT_H

#include "qp.h"

/* These stand in for the driver's own. */
int rdmastat_direct_command(struct rdmastat_qps *qps, struct uverbs_attr_bundle *attrs,
			    enum rdmastat_method method);
int rdmastat_direct_destroy(struct rdmastat_qps *qps, struct ib_uobject *uobject,
			    enum rdma_remove_reason why, struct uverbs_attr_bundle *attrs);

void rdmastat_direct_closing(struct rdmastat_qps *qps, const struct ib_ucontext *context);
void rdmastat_direct_closed(struct rdmastat_qps *qps, const struct ib_ucontext *context);

#endif
