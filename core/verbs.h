/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_VERBS_H
#define _RDMASTAT_VERBS_H

#include "qp.h"

void rdmastat_qp_created(struct rdmastat_device *dev, struct ib_qp *ibqp);
struct rdmastat_qp *rdmastat_qp_modifying(struct rdmastat_device *dev,
					  struct ib_qp *ibqp,
					  const struct ib_qp_attr *attr, int mask);
void rdmastat_qp_modified(struct rdmastat_device *dev, struct rdmastat_qp *qp,
			  const struct ib_qp_attr *attr, int mask, int err);

void rdmastat_take_in_work(struct work_struct *work);

#endif
