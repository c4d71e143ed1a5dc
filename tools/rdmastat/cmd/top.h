/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_TOP_H
#define _RDMASTAT_CMD_TOP_H

#include "cmd/options.h"

int run_top(const struct options *options, char **words);

#endif
