/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_PLACE_H
#define _RDMASTAT_MODEL_PLACE_H

#include "qp.h"

int rdmastat_place_with_owner(struct rdmastat_qp *qp, u32 port);
bool rdmastat_place_may_touch(const struct rdmastat_qp *qp);
struct rdmastat_qp *rdmastat_place_running(struct rdmastat_qps *qps, struct ib_qp *ibqp, bool jobs);

void rdmastat_qp_created(struct rdmastat_qps *qps, struct ib_qp *ibqp);
struct rdmastat_qp *rdmastat_qp_of_verb(struct rdmastat_qps *qps, struct ib_qp *ibqp);
struct rdmastat_qp *rdmastat_qp_modifying(struct rdmastat_qps *qps, struct ib_qp *ibqp,
					  const struct ib_qp_attr *attr, int mask);
void rdmastat_qp_modified(struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask,
			  const struct ib_ucontext *context, int err);
void rdmastat_qp_bypassed(struct rdmastat_qp *qp, enum ib_qp_state state, int err);

#endif
