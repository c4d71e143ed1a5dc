/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_RESTRACK_H
#define _RDMASTAT_ATTACH_RESTRACK_H

#include "../device.h"

/* A resource is not destroyed until the caller has called rdma_restrack_put(). */
bool rdmastat_restrack_usable(const struct ib_device *ibdev);
struct ib_qp *rdmastat_restrack_get_qp(struct rdmastat_device *dev, u32 qpn);
struct ib_qp *rdmastat_restrack_next_qp(struct rdmastat_device *dev,
					unsigned long *id);
struct ib_mr *rdmastat_restrack_get_mr(struct rdmastat_device *dev, u32 id);
struct ib_mr *rdmastat_restrack_next_mr(struct rdmastat_device *dev,
					unsigned long *id);
struct rdma_counter *rdmastat_restrack_next_counter(struct rdmastat_device *dev,
						    unsigned long *id);

#endif
