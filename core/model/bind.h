/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_BIND_H
#define _RDMASTAT_MODEL_BIND_H

#include "qp.h"

/* Callers hold qp->lock and, unless the sets are in hardware, the provider's rwsem. */
bool rdmastat_bind_in_state(struct rdmastat_qp *qp, unsigned long states);
int rdmastat_bind_move(struct rdmastat_qp *qp, struct rdmastat_set *to);
void rdmastat_bind_catch_up(struct rdmastat_qp *qp);
int rdmastat_bind_to_group(struct rdmastat_qp *qp, u32 port, struct rdmastat_grouping grouping);

#endif
