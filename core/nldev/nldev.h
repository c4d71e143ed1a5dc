/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_NLDEV_H
#define _RDMASTAT_NLDEV_NLDEV_H

#include "../attach/table.h"

extern const struct rdmastat_table_ops rdmastat_nldev_ops;

void rdmastat_nldev_stand_down(void);

#endif
