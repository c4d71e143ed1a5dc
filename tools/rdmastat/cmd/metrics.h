/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_METRICS_H
#define _RDMASTAT_CMD_METRICS_H

#include "cmd/options.h"

int run_metrics(const struct options *options, char **words);

#endif
