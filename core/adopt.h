/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ADOPT_H
#define _RDMASTAT_ADOPT_H

#include "qp.h"

int rdmastat_adopt_sets(struct rdmastat_device *dev);
int rdmastat_adopt_set_of(struct rdmastat_device *dev, struct rdmastat_qp *qp);

#endif
