/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SET_SW_H
#define _RDMASTAT_MODEL_SET_SW_H

#include "set.h"

extern const struct rdmastat_set_backend rdmastat_sw_sets;

#endif
