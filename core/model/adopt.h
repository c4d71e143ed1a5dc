/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_ADOPT_H
#define _RDMASTAT_MODEL_ADOPT_H

#include "qp.h"

int rdmastat_adopt_sets(struct rdmastat_qps *qps);
int rdmastat_adopt_set_of(struct rdmastat_qp *qp);

#endif
