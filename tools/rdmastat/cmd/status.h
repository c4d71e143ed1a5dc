/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_STATUS_H
#define _RDMASTAT_CMD_STATUS_H

#include "cmd/options.h"

int run_status(const struct options *options, char **words);
int run_dismiss(const struct options *options, char **words);

#endif
