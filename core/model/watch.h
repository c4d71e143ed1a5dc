/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_WATCH_H
#define _RDMASTAT_MODEL_WATCH_H

#include "qp.h"

int rdmastat_watch_init(struct rdmastat_qps *qps);
void rdmastat_watch_stop(struct rdmastat_qps *qps);
int rdmastat_watch_ask_driver(struct ib_qp *ibqp, struct rdmastat_qp_status *status);

/* These are called with base->lock held. */
void rdmastat_watch_choose_mode(struct rdmastat_qps *qps);
bool rdmastat_watch_suspects(const struct rdmastat_qp *qp);
void rdmastat_watch_scan(struct rdmastat_qps *qps);

#endif
