/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_APPLY_H
#define _RDMASTAT_CMD_APPLY_H

#include "cmd/options.h"

int run_apply(const struct options *options, char **words);

#endif
