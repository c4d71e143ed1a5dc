/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DIAGNOSE_H
#define _RDMASTAT_MODEL_DIAGNOSE_H

#include "model/findings.h"

struct diagnosis diagnose(struct sample *sample, const struct sample *before, double since);

#endif
