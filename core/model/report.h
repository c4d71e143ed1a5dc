/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_REPORT_H
#define _RDMASTAT_MODEL_REPORT_H

#include "qp.h"

void rdmastat_failure_listen(struct notifier_block *listener);
void rdmastat_failure_unlisten(struct notifier_block *listener);

/* These are called with base->lock held. */
bool rdmastat_qp_reported(const struct rdmastat_qp *qp);
struct rdmastat_alarm *rdmastat_qp_alarm(const struct rdmastat_qp *qp);
void rdmastat_qp_record_failure(struct rdmastat_qp *qp, const struct rdmastat_qp_status *status);

/* What listeners are given, under base->lock. */
struct rdmastat_failure_event {
	const struct ib_device *ibdev;
	const struct rdmastat_failure *failure;
};

#endif
