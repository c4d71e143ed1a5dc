/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SNAPSHOT_QP_H
#define _RDMASTAT_MODEL_SNAPSHOT_QP_H

#include "view.h"

void rdmastat_refresh_qps(const struct rdmastat_view *view);

rdmastat_snapshot_fn rdmastat_snapshot_qp;
rdmastat_snapshot_fn rdmastat_snapshot_failure;
void rdmastat_record_of_failure(const struct rdmastat_failure *failure,
				struct rdmastat_record *record);

/* Called with base->lock held. */
void rdmastat_status_of_watch(const struct rdmastat_view *view, struct rdmastat_status *status);

#endif
