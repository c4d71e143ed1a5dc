/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_PIN_H
#define _RDMASTAT_MODEL_PIN_H

#include "qp.h"

bool rdmastat_qp_pin(struct rdmastat_qp *qp);
void rdmastat_qp_unpin(struct rdmastat_qp *qp);
void rdmastat_qp_moving(struct rdmastat_qp *qp, struct rdmastat_set *to);

#endif
