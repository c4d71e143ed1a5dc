/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIRECT_ADOPT_H
#define _RDMASTAT_MODEL_DIRECT_ADOPT_H

#include "qp.h"

void rdmastat_direct_set_provider(struct rdmastat_qps *qps,
				  const struct rdmastat_attachment *attachment);
bool rdmastat_direct_begin_rescan(struct rdmastat_qps *qps);
void rdmastat_direct_rescan(struct rdmastat_qps *qps, bool may_have_missed);
bool rdmastat_direct_confirm_reset(struct rdmastat_qp *qp);
const struct ib_gid_attr *rdmastat_direct_get_path(struct rdmastat_qps *qps, u32 port,
						   struct rdmastat_direct_state *state);

/* These are called with base->lock held, and the first two with direct->rwsem too. */
bool rdmastat_direct_number(struct rdmastat_qp *qp, const struct ib_uobject *uobject);
struct rdmastat_qp *rdmastat_direct_adopt(struct rdmastat_qps *qps, struct ib_uobject *uobject);
void rdmastat_direct_changed(struct rdmastat_qp *qp);

#endif
