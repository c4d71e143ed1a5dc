// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rdmastat.h"

static const struct command * const commands[] = {
	&netns_command,
	&mr_command,
	&flow_command,
	NULL
};

static void usage(FILE *out)
{
	fputs("Usage: rdmastat [OPTIONS] COMMAND\n\nCommands:\n", out);
	for (int i = 0; commands[i]; i++)
		fprintf(out, "  %-14s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nOptions:\n"
	      "  -j, --json     print JSON\n"
	      "  -h, --help     print this help\n"
	      "  -V, --version  print the version\n", out);
}

static const struct command *find_command(const char *name)
{
	for (int i = 0; commands[i]; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	errx(EXIT_USAGE, "unknown command \"%s\", try \"rdmastat --help\"", name);
}

static void run(const struct command *command, bool json)
{
	struct json_object *records = command->gather();
	size_t count = json_object_array_length(records);

	if (json) {
		puts(json_object_to_json_string_ext(records, JSON_C_TO_STRING_NOSLASHESCAPE));
	} else {
		for (size_t i = 0; i < count; i++)
			command->print(json_object_array_get_idx(records, i));
		if (!count)
			warnx("%s", command->if_empty);
	}
	json_object_put(records);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	bool json = false;
	int option;

	while ((option = getopt_long(argc, argv, "jhV", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			json = true;
			break;
		case 'h':
			usage(stdout);
			return EXIT_SUCCESS;
		case 'V':
			puts("rdmastat " RDMASTAT_VERSION);
			return EXIT_SUCCESS;
		default:
			usage(stderr);
			return EXIT_USAGE;
		}
	}
	if (optind == argc) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (optind + 1 < argc)
		errx(EXIT_USAGE, "unexpected argument \"%s\"", argv[optind + 1]);

	run(find_command(argv[optind]), json);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}
