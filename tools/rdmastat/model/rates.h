/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_RATES_H
#define _RDMASTAT_MODEL_RATES_H

#include "model/sample.h"

void rates_compute(struct sample *sample, const struct sample *previous);

#endif
