/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_HANDOVER_H
#define _RDMASTAT_MODEL_HANDOVER_H

#include "set.h"

void rdmastat_handover_claim(struct rdmastat_sets *sets);
void rdmastat_handover_release(struct rdmastat_sets *sets);
void rdmastat_handover_sets(struct rdmastat_sets *sets);

#endif
