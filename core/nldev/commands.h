/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_COMMANDS_H
#define _RDMASTAT_NLDEV_COMMANDS_H

#include "../ib/table.h"

extern const struct rdmastat_table_ops rdmastat_nldev_ops;

#endif
