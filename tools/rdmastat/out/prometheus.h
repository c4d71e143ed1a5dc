/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_PROMETHEUS_H
#define _RDMASTAT_OUT_PROMETHEUS_H

#include "model/metrics.h"

void prometheus_print(const struct metric *metrics);

#endif
