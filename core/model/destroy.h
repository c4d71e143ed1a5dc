/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DESTROY_H
#define _RDMASTAT_MODEL_DESTROY_H

#include "qp.h"

bool rdmastat_qp_leaving(struct rdmastat_qps *qps, struct ib_qp *ibqp);
void rdmastat_qp_ending(struct rdmastat_qp *qp);
void rdmastat_qp_lives_on(struct rdmastat_qp *qp);
int rdmastat_qp_destroy(struct rdmastat_qps *qps, struct ib_qp *ibqp, struct ib_udata *udata);

#endif
