/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_WITHDRAW_H
#define _RDMASTAT_MODEL_WITHDRAW_H

#include "qp.h"

void rdmastat_withdraw_jobs(struct rdmastat_qps *qps);

#endif
