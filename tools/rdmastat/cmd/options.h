/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_OPTIONS_H
#define _RDMASTAT_CMD_OPTIONS_H

#include "model/selector.h"
#include "out/printer.h"
#include "util/clock.h"

#define DEFAULT_CONFIG	"/etc/rdmastat.conf"

struct options {
	const struct printer *printer;
	struct filter filter;
	bool all;
	bool no_zeros;
	bool dry_run;
	bool follow;
	bool merge;
	bool intrusive;
	const char *output;
	const char *config;
};

bool options_want_zeros(const struct options *options);
void add_devices(struct filter *filter, char *patterns);
struct filter filter_with_devices(const struct options *options, char **words);
bool is_number(const char *word);
void expect_no_more(char **words);
struct schedule parse_schedule(char **words);
double parse_duration(const char *text);

#endif
