/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIRECT_SET_H
#define _RDMASTAT_MODEL_DIRECT_SET_H

#include "qp.h"

struct rdmastat_set *rdmastat_direct_choose(struct rdmastat_qp *qp, u32 port,
					    struct ib_ucontext *context, u8 asked);
u8 rdmastat_direct_id_for(struct rdmastat_qps *qps, u32 port, const struct rdmastat_set *set,
			  u8 asked);
bool rdmastat_direct_is_foreign(const struct rdmastat_qp *qp, u8 id);

/* This is called with base->lock held. */
void rdmastat_direct_counts_in(struct rdmastat_qp *qp, u8 id);

#endif
