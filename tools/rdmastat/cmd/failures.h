/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_FAILURES_H
#define _RDMASTAT_CMD_FAILURES_H

#include "cmd/options.h"

int run_qp(const struct options *options, char **words);
int run_failures(const struct options *options, char **words);

#endif
