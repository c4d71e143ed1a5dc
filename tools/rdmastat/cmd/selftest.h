/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_SELFTEST_H
#define _RDMASTAT_CMD_SELFTEST_H

#include "cmd/options.h"

int run_selftest(const struct options *options, char **words);

#endif
