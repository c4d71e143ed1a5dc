/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_UNLISTED_H
#define _RDMASTAT_MODEL_UNLISTED_H

#include "usage.h"

void rdmastat_unlisted_report(struct rdmastat_usages *usages);

#endif
