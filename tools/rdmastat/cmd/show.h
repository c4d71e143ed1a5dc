/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_SHOW_H
#define _RDMASTAT_CMD_SHOW_H

#include "cmd/options.h"

/* As every command does, these take the words after their name, and return the exit status. */
int show_ports(const struct options *options, char **words);
int show_namespaces(const struct options *options, char **words);
int show_owners(const struct options *options, char **words);
int show_mrs(const struct options *options, char **words);
int show_flows(const struct options *options, char **words);

#endif
