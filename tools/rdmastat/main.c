// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <fnmatch.h>
#include <getopt.h>

#include "cmd/run.h"
#include "commands.h"
#include "model/address.h"
#include "out/json.h"
#include "out/text.h"
#include "sys/nldev.h"

/* It may be a list, of which the first decides. */
static bool names_device(const char *word)
{
	struct sample *all = nldev_all_devices();
	char *name = need(strndup(word, strcspn(word, ",/")));
	bool found = false;

	for_each(const struct device, device, all->devices)
		found |= !fnmatch(name, device->ifname, 0);
	free(name);
	sample_free(all);
	return found;
}

/* Moves them from @words to @filter. */
static void take_devices(struct filter *filter, char **words)
{
	char **kept = words;

	for (; *words; words++) {
		if (!is_number(*words) && names_device(*words))
			add_devices(filter, *words);
		else
			*kept++ = *words;
	}
	*kept = NULL;
}

/* Moves *@words past the command's name, if there is one. */
static const struct command *find_command(char ***words)
{
	const char *name = **words;
	const struct command *command = name ? command_named(name) : NULL;

	if (command)
		++*words;
	else if (name && !is_number(name) && !names_device(name))
		fail_unknown_command(name, nldev_all_devices()->devices);
	return command ?: commands;
}

static void add_counters(struct filter *filter, char *patterns)
{
	for (char *pattern; (pattern = strsep(&patterns, ","));) {
		if (!*pattern)
			fail(EXIT_USAGE, "a counter's name is empty");
		filter_add_counter(filter, pattern);
	}
}

static const char *parse_peer(const char *typed)
{
	static char text[ADDRESS_SIZE];
	const char *peer = address_as_typed(text, typed);

	if (!peer)
		fail(EXIT_USAGE, "a peer is an IP address, a GID or a LID, not \"%s\"", typed);
	return peer;
}

static void take_option(struct options *options, int option)
{
	switch (option) {
	case 'j':
		options->printer = &json_printer;
		break;
	case 'd':
		add_devices(&options->filter, optarg);
		break;
	case 'c':
		add_counters(&options->filter, optarg);
		break;
	case 'a':
		options->all = true;
		break;
	case 's':
		options->filter.since = parse_duration(optarg);
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'f':
		options->config = optarg;
		break;
	case 'n':
		options->dry_run = true;
		break;
	case 'O':
		options->filter.owner = optarg;
		break;
	case 'P':
		options->filter.peer = parse_peer(optarg);
		break;
	case 'E':
		options->filter.failing = true;
		break;
	case 'F':
		options->follow = true;
		break;
	case 'M':
		options->merge = true;
		break;
	case 'I':
		options->intrusive = true;
		break;
	case 'Z':
		options->no_zeros = true;
		break;
	case 'V':
		puts("rdmastat " RDMASTAT_VERSION);
		exit(EXIT_SUCCESS);
	default:
		fail(EXIT_USAGE, "try \"rdmastat help\"");
	}
}

/* How many arguments follow "--". */
static int count_literal(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--"))
			return argc - i - 1;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "device", required_argument, NULL, 'd' },
		{ "counter", required_argument, NULL, 'c' },
		{ "all", no_argument, NULL, 'a' },
		{ "since", required_argument, NULL, 's' },
		{ "output", required_argument, NULL, 'o' },
		{ "file", required_argument, NULL, 'f' },
		{ "dry-run", no_argument, NULL, 'n' },
		/* These have no short form. */
		{ "owner", required_argument, NULL, 'O' },
		{ "peer", required_argument, NULL, 'P' },
		{ "failing", no_argument, NULL, 'E' },
		{ "follow", no_argument, NULL, 'F' },
		{ "merge", no_argument, NULL, 'M' },
		{ "intrusive", no_argument, NULL, 'I' },
		{ "no-zeros", no_argument, NULL, 'Z' },
		/* These were short enough before the others came. */
		{ "o", required_argument, NULL, 'o' },
		{ "f", required_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	struct options options = { .printer = &text_printer, .config = DEFAULT_CONFIG };
	int option, literal = count_literal(argc, argv);
	const struct command *command;
	bool given[128] = {};
	char **words;

	while ((option = getopt_long(argc, argv, "jd:c:as:o:f:nhV", known, NULL)) != -1) {
		given[option] = true;
		/* After --help, only the command's name matters. */
		opterr = !given['h'];
		if (!given['h'])
			take_option(&options, option);
	}
	words = argv + optind;
	if (given['h']) {
		print_help(*words ? command_named(*words) : NULL);
		return EXIT_SUCCESS;
	}

	command = find_command(&words);
	for (const struct option *each = known; each->name; each++)
		if (given[each->val] && !command_takes(command, each->val))
			fail(EXIT_USAGE, "%s does not take --%s", command->name, each->name);
	/* Without it, we may have taken the command's options for ours. */
	if (command->run == run_command && (!*words || words < argv + argc - literal))
		fail(EXIT_USAGE, "usage: rdmastat run [OPTIONS] -- COMMAND [ARGUMENTS]");

	if (command->takes_devices && !options.merge)
		take_devices(&options.filter, words);
	return command->run(&options, words);
}
