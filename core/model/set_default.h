/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SET_DEFAULT_H
#define _RDMASTAT_MODEL_SET_DEFAULT_H

#include "set.h"

int rdmastat_default_set_get(struct rdmastat_sets *sets, u32 port);
void rdmastat_default_set_put(struct rdmastat_sets *sets, u32 port);
void rdmastat_default_sets_read(struct rdmastat_sets *sets);

#endif
