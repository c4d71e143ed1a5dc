/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_BIND_H
#define _RDMASTAT_BIND_H

#include "qp.h"

/* Callers hold dev->binding_rwsem and qp->lock. */
bool rdmastat_bind_in_state(struct rdmastat_qp *qp, unsigned long states);
int rdmastat_bind_move(struct rdmastat_qp *qp, struct rdmastat_set *to);
int rdmastat_bind_to_key(struct rdmastat_qp *qp,
			 const struct rdmastat_set_key *key);
int rdmastat_bind_auto(struct rdmastat_qp *qp, struct rdmastat_port *port);
int rdmastat_bind_home(struct rdmastat_qp *qp, struct rdmastat_port *port);

#endif
