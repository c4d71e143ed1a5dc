/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_EXPLAIN_H
#define _RDMASTAT_CMD_EXPLAIN_H

#include "cmd/options.h"

int run_explain(const struct options *options, char **words);

#endif
