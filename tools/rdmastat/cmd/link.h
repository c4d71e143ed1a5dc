/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_LINK_H
#define _RDMASTAT_CMD_LINK_H

#include "cmd/options.h"

int show_links(const struct options *options, char **words);

#endif
