/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIAGNOSE_COUNTS_H
#define _RDMASTAT_MODEL_DIAGNOSE_COUNTS_H

#include "model/findings.h"

void diagnose_links(struct diagnosis *diagnosis, const struct sample *sample);
void diagnose_traffic(struct diagnosis *diagnosis, const struct sample *sample);

#endif
