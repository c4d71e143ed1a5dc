/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_WATCH_VERBS_H
#define _RDMASTAT_MODEL_WATCH_VERBS_H

#include "qp.h"

/* These are called from the QP's verbs, with no lock held. */
bool rdmastat_watch_is_teardown(const struct rdmastat_qp *qp, const struct ib_qp_attr *attr,
				int mask);
void rdmastat_watch_teardown(struct rdmastat_qp *qp);
void rdmastat_watch_resume(struct rdmastat_qp *qp);
void rdmastat_watch_modified(struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask);

void rdmastat_watch_described(struct rdmastat_qp *qp, u32 as_of);
void rdmastat_watch_adopt(struct rdmastat_qp *qp);

#endif
