// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <ctype.h>
#include <getopt.h>

#include "cmd/apply.h"
#include "cmd/explain.h"
#include "cmd/failures.h"
#include "cmd/link.h"
#include "cmd/metrics.h"
#include "cmd/run.h"
#include "cmd/selftest.h"
#include "cmd/show.h"
#include "cmd/status.h"
#include "cmd/top.h"
#include "model/address.h"
#include "out/json.h"
#include "out/text.h"

#define COMMON_OPTIONS	"jd"

/* The first is the default. */
static const struct command {
	const char *name;
	const char *arguments;
	/* The letters of the options that it takes, besides the common ones. */
	const char *options;
	int (*run)(const struct options *options, char **words);
	const char *summary;
} commands[] = {
	{ "show", "[INTERVAL [COUNT]]", "aco", show_ports,
	  "ports' and devices' counters, or their rates" },
	{ "top", "[VIEW] [INTERVAL [COUNT]]", "c", run_top,
	  "who is causing what, live" },
	{ "link", "[INTERVAL [COUNT]]", "aco", show_links,
	  "each link's state, rate, throughput and errors" },
	{ "owner", "[INTERVAL [COUNT]]", "acos", show_owners,
	  "the counts of each job, container and kernel user" },
	{ "run", "-- COMMAND...", "aco", run_command,
	  "what this job counts while COMMAND runs" },
	{ "qp", "", "oOPE", run_qp,
	  "live QPs, with their owners and peers" },
	{ "failures", "[FILE...]", "osOPFM", run_failures,
	  "which connection died, to which peer, and why" },
	{ "netns", "[INTERVAL [COUNT]]", "aco", show_namespaces,
	  "the counts of each network namespace" },
	{ "mr", "", "co", show_mrs,
	  "memory regions and their owners, by page faults" },
	{ "flow", "", "co", show_flows,
	  "applications' flow counters" },
	{ "status", "", "no", run_status,
	  "whether the numbers are fresh and whole" },
	{ "dismiss", "DEV[/PORT]...", "", run_dismiss,
	  "stop reporting a vanished device or a lost link" },
	{ "selftest", "[DEV...]", "oI", run_selftest,
	  "whether the numbers are right on this hardware" },
	{ "explain", "[NAME...]", "o", run_explain,
	  "what a counter or status means, and what to check" },
	{ "metrics", "", "co", run_metrics,
	  "everything, for Prometheus" },
	{ "apply", "", "fn", run_apply,
	  "put the settings of " DEFAULT_CONFIG " in force" },
};

static void print_help(void)
{
	fputs("Usage: rdmastat [OPTIONS] [INTERVAL [COUNT]]\n"
	      "       rdmastat [OPTIONS] COMMAND [ARGUMENTS]\n\nCommands:\n", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %s %-*s %s\n", commands[i].name, 28 - (int)strlen(commands[i].name),
		       commands[i].arguments, commands[i].summary);
	fputs("\nVIEW is port, container, process, mr or owner.\n\nOptions:\n"
	      "  -j, --json               print JSON\n"
	      "  -d, --device DEV[/PORT]  only these devices (wildcards, commas)\n"
	      "  -c, --counter NAME       only these counters (wildcards, commas)\n"
	      "  -a, --all                counters at zero too\n"
	      "  -s, --since DURATION     ended owners, or failures, of the last 10m, say\n"
	      "      --owner NAME         only the QPs of this owner (wildcards)\n"
	      "      --peer ADDRESS       only those to this address or LID (wildcards)\n"
	      "      --failing            only those that have failed\n"
	      "      --follow             go on printing failures as they come\n"
	      "      --merge              rank the endpoints in FILEs of many nodes' failures\n"
	      "      --intrusive          also make connections fail, on an idle device\n"
	      "  -o, --output FILE        replace FILE with the output, in one step\n"
	      "  -f, --file FILE          the settings to apply (/etc/rdmastat.conf)\n"
	      "  -n, --dry-run            change nothing, and ask no firmware\n"
	      "  -h, --help               print this help\n"
	      "  -V, --version            print the version\n\n"
	      "Exit status: 1 failure, 2 usage, 3 module not loaded, 4 unhealthy.\n", stdout);
}

/* Moves *@words past the command's name, if there is one. */
static const struct command *find_command(char ***words)
{
	const char *name = **words;

	if (!name || isdigit((unsigned char)*name) || *name == '.')
		return commands;

	++*words;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	fail(EXIT_USAGE, "unknown command \"%s\", try \"rdmastat --help\"", name);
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
		take_option(&options, option);
		given[option] = true;
	}
	words = argv + optind;
	command = find_command(&words);
	for (const struct option *each = known; each->name; each++)
		if (given[each->val] && !strchr(COMMON_OPTIONS, each->val) &&
		    !strchr(command->options, each->val))
			fail(EXIT_USAGE, "%s does not take --%s", command->name, each->name);
	/* Without it, we may have taken the command's options for ours. */
	if (command->run == run_command && (!*words || words < argv + argc - literal))
		fail(EXIT_USAGE, "usage: rdmastat run [OPTIONS] -- COMMAND [ARGUMENTS]");

	return command->run(&options, words);
}
