/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_COMMANDS_H
#define _RDMASTAT_COMMANDS_H

#include "cmd/options.h"

struct command {
	const char *name;
	const char *arguments;
	/* The letters of the options that it takes, besides the common ones. */
	const char *options;
	/* Any of its arguments may be devices, as if after --device. */
	bool takes_devices;
	int (*run)(const struct options *options, char **words);
	const char *summary, *description;
	struct {
		const char *arguments, *purpose;
	} examples[4];
};

/* The first is the default. It ends with a NULL name. */
extern const struct command commands[];

const struct command *command_named(const char *name);
bool command_takes(const struct command *command, int letter);
__noreturn void fail_unknown_command(const char *name, const struct device *devices);
void print_help(const struct command *command);

#endif
