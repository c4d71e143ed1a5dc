/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_RUN_H
#define _RDMASTAT_CMD_RUN_H

#include "cmd/options.h"

int run_command(const struct options *options, char **words);

#endif
