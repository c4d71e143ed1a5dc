// SPDX-License-Identifier: GPL-2.0
/* The commands, and their help. */
#include "cmd/apply.h"
#include "cmd/doctor.h"
#include "cmd/explain.h"
#include "cmd/failures.h"
#include "cmd/link.h"
#include "cmd/metrics.h"
#include "cmd/run.h"
#include "cmd/selftest.h"
#include "cmd/show.h"
#include "cmd/status.h"
#include "cmd/top.h"
#include "commands.h"
#include "out/fields.h"
#include "util/nearest.h"

#define COMMON_OPTIONS	"jdhV"

static int run_help(const struct options *options, char **words);

const struct command commands[] = {
	{ "show", "[DEV] [INTERVAL [COUNT]]", "aco", true, show_ports,
	  "ports' and devices' counters, or their rates",
	  "Print the counters of every port that are not zero. With an INTERVAL in seconds, print the rates of those that move.",
	  { { "", "every port's totals" },
	    { "mlx5_0 1", "one device's rates, each second" },
	    { "-c '*_err' -a", "some counters, also at zero" } } },
	{ "doctor", "[DEV] [SECONDS]", "os", false, run_doctor,
	  "what is wrong on this node, worst first",
	  "Read for 3 seconds, and say which link, job or peer is in trouble, with the evidence and what to check next. Failures of the last 10 minutes count too. It exits with 1 if the node itself has a fault, with 4 if that cannot be told, and else with 0.",
	  { { "doctor", "is anything wrong?" },
	    { "doctor --since 2h", "why did a job die earlier?" },
	    { "-j doctor 1", "for a script, in one second" } } },
	{ "top", "[VIEW] [INTERVAL [COUNT]]", "c", true, run_top,
	  "who is causing what, live",
	  "A live table, with the most errors on top. VIEW is port, container, process, mr or owner. The keys 1 to 5 change it, the arrows pick a row, and q quits. Without a terminal it prints plain text, once or at each INTERVAL.",
	  { { "top", "by job, container and kernel user" },
	    { "top mr", "by memory region, for page faults" },
	    { "top port 0.5 2 | cat", "two tables of ports, as text" } } },
	{ "link", "[DEV] [INTERVAL [COUNT]]", "aco", true, show_links,
	  "each link's state, rate, throughput and errors",
	  "Print each port's state, rate, netdev and PCI address, its throughput, and its link's counters that are not zero.",
	  { { "link", "is it the cable?" },
	    { "link mlx5_0/1 1", "watch one link" } } },
	{ "owner", "[DEV] [INTERVAL [COUNT]]", "acosO", true, show_owners,
	  "the counts of each job, container and kernel user",
	  "Print the counts and failed connections of each owner: a Slurm job, pod, container, unit, network namespace or kernel module. With an INTERVAL, print rates.",
	  { { "owner", "those that are running" },
	    { "owner --since 1h", "and those that ended lately" },
	    { "owner --since 1d --owner slurm/4711", "one job" } } },
	{ "run", "-- COMMAND...", "aco", false, run_command,
	  "what this job counts while COMMAND runs",
	  "Run COMMAND, and then print to standard error what the caller's own owner counted meanwhile. It exits as COMMAND did.",
	  { { "run -- ./train", "the counts, after a job's own output" },
	    { "-j run -o counts.json -- ./train", "the same, into a file" } } },
	{ "qp", "[DEV]", "oOPE", true, run_qp,
	  "live QPs, with their owners and peers",
	  "List the QPs that exist, each with its state, owner, process and peer.",
	  { { "qp --owner 'slurm/*'", "whom do Slurm's jobs talk to?" },
	    { "qp --failing", "those that are in error" } } },
	{ "failures", "[DEV | FILE...]", "osOPFM", true, run_failures,
	  "which connection died, to which peer, and why",
	  "List the QPs that went into error without being asked to, also those of jobs that have ended, and sum them up by peer.",
	  { { "failures --since 1h", "what died in the last hour?" },
	    { "failures --follow", "print each as it comes" },
	    { "-j failures -o node.json", "a report for --merge" },
	    { "failures --merge node.json", "which peer do reports have in common?" } } },
	{ "netns", "[DEV] [INTERVAL [COUNT]]", "aco", true, show_namespaces,
	  "the counts of each network namespace",
	  "Print the counts of each network namespace, as \"rdma stat show\" gives them inside it. With an INTERVAL, print rates.",
	  { { "netns", "each container's totals" },
	    { "netns -c packet_seq_err 1", "who retransmits?" } } },
	{ "mr", "[DEV]", "aco", true, show_mrs,
	  "memory regions and their owners, by page faults",
	  "List the memory regions, with their sizes and owners. Those with the most page faults come first.",
	  { { "mr | head", "which region faults most?" } } },
	{ "flow", "[DEV]", "co", true, show_flows,
	  "applications' flow counters",
	  "List the objects that applications have made with ibv_create_counters, with their packets and bytes.",
	  { { "flow", "all of them" } } },
	{ "status", "[DEV]", "no", true, run_status,
	  "whether the numbers are fresh and whole",
	  "Read everything once, and say of each device whether its numbers can be trusted. It exits with 4 if one has a problem. \"rdmastat explain\" knows its words.",
	  { { "status", "can the numbers be trusted?" },
	    { "status --dry-run", "the same, without asking firmware" } } },
	{ "dismiss", "DEV[/PORT]...", "", false, run_dismiss,
	  "stop reporting a vanished device or a lost link",
	  "Stop reporting that a device has vanished, and forget its totals; or that a port has lost its link, until it has been up again. It needs root.",
	  { { "dismiss mlx5_1/1", "that cable was pulled on purpose" } } },
	{ "selftest", "[DEV...]", "oI", false, run_selftest,
	  "whether the numbers are right on this hardware",
	  "Compare the counters with the driver's, and with known traffic that does not leave the host. It needs root, and exits with 4 if a check fails.",
	  { { "selftest rxe0", "try one device" },
	    { "-j selftest -o report.json rxe0", "for a bug report" } } },
	{ "explain", "[NAME...]", "o", false, run_explain,
	  "what a counter, metric or word means",
	  "Say what a name means, and what to check. It may be that of a counter, a metric or a completion status, or a word of \"rdmastat status\", and may have wildcards.",
	  { { "explain packet_seq_err", "a counter" },
	    { "explain 12", "\"completion with error 12\"" },
	    { "explain rdmastat_link_lost", "a metric" },
	    { "explain missed_binds", "a word of status" } } },
	{ "metrics", "[DEV]", "coZ", true, run_metrics,
	  "everything, for Prometheus",
	  "Print the counters of ports, links and owners, and their health, in the text format of Prometheus.",
	  { { "metrics -o rdmastat.prom", "for node_exporter to serve" },
	    { "metrics --no-zeros", "with far fewer series for each pod" } } },
	{ "apply", "", "fn", false, run_apply,
	  "put the settings of " DEFAULT_CONFIG " in force",
	  "Put the settings of rdmastat.conf(5) in force, all or none, and print what changed.",
	  { { "apply --dry-run", "what would change?" },
	    { "apply", "change it" } } },
	{ "help", "[COMMAND]", "", false, run_help,
	  "how to use a command, with examples",
	  "Print the commands and options, or one command's with examples.",
	  { { "help doctor", "the same as \"rdmastat doctor --help\"" } } },
	{}
};

static const struct {
	int letter;
	const char *form, *purpose;
} options_help[] = {
	{ 'j', "-j, --json", "print JSON" },
	{ 'd', "-d, --device DEV[/PORT]", "only these devices (wildcards, commas)" },
	{ 'c', "-c, --counter NAME", "only these counters (wildcards, commas)" },
	{ 'a', "-a, --all", "counters at zero too" },
	{ 's', "-s, --since DURATION", "ended owners, or failures, of the last 10m, say" },
	{ 'O', "    --owner NAME", "only this owner, or its QPs (wildcards)" },
	{ 'P', "    --peer ADDRESS", "only the QPs to this address or LID (wildcards)" },
	{ 'E', "    --failing", "only the QPs that have failed" },
	{ 'F', "    --follow", "go on printing failures as they come" },
	{ 'M', "    --merge", "rank the endpoints in FILEs of many nodes' failures" },
	{ 'I', "    --intrusive", "also make connections fail, on an idle device" },
	{ 'Z', "    --no-zeros", "leave out owners' series that are zero" },
	{ 'o', "-o, --output FILE", "replace FILE with the output, in one step" },
	{ 'f', "-f, --file FILE", "the settings to apply (" DEFAULT_CONFIG ")" },
	{ 'n', "-n, --dry-run", "change nothing, and ask no firmware" },
	{ 'h', "-h, --help", "print this help" },
	{ 'V', "-V, --version", "print the version" },
};

/* NULL if there is none. */
const struct command *command_named(const char *name)
{
	for (const struct command *command = commands; command->name; command++)
		if (!strcmp(command->name, name))
			return command;
	return NULL;
}

bool command_takes(const struct command *command, int letter)
{
	return strchr(COMMON_OPTIONS, letter) || strchr(command->options, letter);
}

/* One of @devices would have done too. */
void fail_unknown_command(const char *name, const struct device *devices)
{
	struct nearest nearest = { .typed = name };

	for (const struct command *command = commands; command->name; command++)
		nearest_consider(&nearest, command->name);
	for_each(const struct device, device, devices)
		nearest_consider(&nearest, device->ifname);
	fail(EXIT_USAGE, "unknown command \"%s\"%s, or try \"rdmastat help\"", name,
	     nearest_hint(&nearest));
}

static void print_options(const struct command *command)
{
	puts("\nOptions:");
	for (size_t i = 0; i < ARRAY_SIZE(options_help); i++)
		if (!command || command_takes(command, options_help[i].letter))
			printf("  %-24s %s\n", options_help[i].form, options_help[i].purpose);
}

static void print_example(const char *arguments, const char *purpose)
{
	printf("  rdmastat %-29s # %s\n", arguments, purpose);
}

static void print_summary(void)
{
	puts("Usage: rdmastat [OPTIONS] [DEV] [INTERVAL [COUNT]]\n"
	     "       rdmastat [OPTIONS] COMMAND [ARGUMENTS]\n\nCommands:");
	for (const struct command *command = commands; command->name; command++)
		printf("  %-9s %s\n", command->name, command->summary);
	print_options(NULL);
	puts("\nExamples:");
	print_example("doctor", "is anything wrong?");
	print_example("owner --since 1h", "what did each job count?");
	print_example("help failures", "more of one command");
	puts("\nExit status: 1 failure, 2 usage, 3 module not loaded, 4 unhealthy.");
}

/* Of all, if @command is NULL. */
void print_help(const struct command *command)
{
	if (!command) {
		print_summary();
		return;
	}

	printf("Usage: rdmastat %s [OPTIONS]%s%s\n\n", command->name,
	       *command->arguments ? " " : "", command->arguments);
	print_paragraph("", 0, command->description);
	print_options(command);
	puts("\nExamples:");
	for (size_t i = 0; i < ARRAY_SIZE(command->examples) && command->examples[i].purpose; i++)
		print_example(command->examples[i].arguments, command->examples[i].purpose);
}

static int run_help(const struct options *options, char **words)
{
	const struct command *command = *words ? command_named(*words) : NULL;

	if (*words && !command)
		fail_unknown_command(*words, NULL);
	if (*words)
		expect_no_more(words + 1);
	print_help(command);
	return EXIT_SUCCESS;
}
