/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIAGNOSE_FAILURES_H
#define _RDMASTAT_MODEL_DIAGNOSE_FAILURES_H

#include "model/findings.h"

void diagnose_failures(struct diagnosis *diagnosis, const struct sample *sample, time_t from);

#endif
