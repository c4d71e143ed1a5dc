// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <ctype.h>
#include <err.h>
#include <getopt.h>

#include "rdmastat.h"

#define COMMON_OPTIONS	"jd"

struct options options = { .config = DEFAULT_CONFIG };

static const struct command * const commands[] = {
	&show_command, &top_command, &netns_command, &mr_command, &flow_command,
	&status_command, &explain_command, &metrics_command, &apply_command,
};

static void print_help(void)
{
	fputs("Usage: rdmastat [OPTIONS] [INTERVAL [COUNT]]\n"
	      "       rdmastat [OPTIONS] COMMAND [ARGUMENTS]\n\nCommands:\n", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %s %-*s %s\n", commands[i]->name, 28 - (int)strlen(commands[i]->name),
		       commands[i]->arguments ?: "", commands[i]->summary);
	fputs("\nVIEW is port, container, process or mr.\n\nOptions:\n"
	      "  -j, --json               print JSON\n"
	      "  -d, --device DEV[/PORT]  only these devices (wildcards, commas)\n"
	      "  -c, --counter NAME       only these counters (wildcards, commas)\n"
	      "  -a, --all                counters at zero too\n"
	      "  -o, --output FILE        replace FILE with the output, in one step\n"
	      "  -f, --file FILE          the settings to apply (/etc/rdmastat.conf)\n"
	      "  -n, --dry-run            change nothing, and ask no firmware\n"
	      "  -h, --help               print this help\n"
	      "  -V, --version            print the version\n\n"
	      "Exit status: 1 failure, 2 usage, 3 module not loaded, 4 unhealthy.\n", stdout);
}

void expect_no_more(char **words)
{
	if (*words)
		fail(EXIT_USAGE, "unexpected argument \"%s\", try \"rdmastat --help\"", *words);
}

/* Print @records, and free them. */
void present(const struct command *command, struct json_object *records)
{
	output_begin();
	if (options.json) {
		print_json(records);
	} else {
		for_each(record, records)
			command->print(record);
		if (!json_length(records) && command->if_empty)
			warnx("%s", command->if_empty);
	}
	output_end();
	json_object_put(records);
}

/* Moves *@words past the command's name, if there is one. */
static const struct command *find_command(char ***words)
{
	const char *name = **words;

	if (!name || isdigit((unsigned char)*name) || *name == '.')
		return &show_command;

	++*words;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	fail(EXIT_USAGE, "unknown command \"%s\", try \"rdmastat --help\"", name);
}

static void take_option(int option)
{
	switch (option) {
	case 'j':
		options.json = true;
		break;
	case 'd':
		filter_add_devices(optarg);
		break;
	case 'c':
		filter_add_counters(optarg);
		break;
	case 'a':
		options.all = true;
		break;
	case 'o':
		options.output = optarg;
		break;
	case 'f':
		options.config = optarg;
		break;
	case 'n':
		options.dry_run = true;
		break;
	case 'h':
		print_help();
		exit(EXIT_SUCCESS);
	case 'V':
		puts("rdmastat " RDMASTAT_VERSION);
		exit(EXIT_SUCCESS);
	default:
		fail(EXIT_USAGE, "try \"rdmastat --help\"");
	}
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "device", required_argument, NULL, 'd' },
		{ "counter", required_argument, NULL, 'c' },
		{ "all", no_argument, NULL, 'a' },
		{ "output", required_argument, NULL, 'o' },
		{ "file", required_argument, NULL, 'f' },
		{ "dry-run", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	const struct command *command;
	bool given[128] = {};
	char **words;
	int option;

	while ((option = getopt_long(argc, argv, "jd:c:ao:f:nhV", known, NULL)) != -1) {
		take_option(option);
		given[option] = true;
	}
	words = argv + optind;
	command = find_command(&words);
	for (const struct option *each = known; each->name; each++)
		if (given[each->val] && !strchr(COMMON_OPTIONS, each->val) &&
		    !strchr(command->options, each->val))
			fail(EXIT_USAGE, "%s does not take --%s", command->name, each->name);

	if (command->run)
		return command->run(command, words);
	expect_no_more(words);
	present(command, command->gather());
	return EXIT_SUCCESS;
}
