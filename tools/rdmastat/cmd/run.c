// SPDX-License-Identifier: GPL-2.0
/* rdmastat run: what the caller's owner gains while a command runs. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/run.h"
#include "cmd/unmatched.h"
#include "model/rates.h"
#include "out/file.h"
#include "sys/genl.h"

#define OWN	(BIT(RECORD_OWNER) | ONLY_OWN | WITH_FAILURES)

/* As in the shell. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* A terminal sends the first two to the command itself. The others are passed on. */
static const int signals[] = { SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGUSR1, SIGUSR2 };
static pid_t command;

static void keep_gains(struct record *record)
{
	size_t kept = 0;

	for_each_value(value, record) {
		value->total = value->gain;
		if (value->has_rate)
			record->values[kept++] = *value;
	}
	record->num_values = kept;
}

/* A process of its own, so that nothing which goes wrong here can reach the command. */
static __noreturn void meter(const struct options *options, int line)
{
	struct sample *before, *after;
	char byte = 0;

	dup2(STDERR_FILENO, STDOUT_FILENO);
	output_begin(options->output);
	before = genl_fresh_sample(&options->filter, OWN);
	if (write(line, &byte, 1) < 0 || read(line, &byte, 1) < 0)
		fail(EXIT_FAILURE, "cannot wait for the command: %m");

	after = genl_fresh_sample(&options->filter, OWN);
	note_unmatched_counters(&options->filter, after);
	rates_compute(after, before);
	failures_subtract(after, before);
	for_each(struct record, record, after->records[RECORD_OWNER])
		keep_gains(record);
	options->printer->records(after->records[RECORD_OWNER], options_want_zeros(options));
	if (!after->records[RECORD_OWNER] && options->printer->for_people)
		warnx("this job has used no RDMA device");
	output_end();
	exit(EXIT_SUCCESS);
}

/* Returns its pid once it has its first sample, or has failed. It ends when *@line is closed. */
static pid_t start_meter(const struct options *options, int *line)
{
	int ends[2];
	pid_t pid;
	char byte;

	pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ?: fork();
	if (pid < 0) {
		warn("cannot count");
		return -1;
	}
	close(pid ? ends[0] : ends[1]);
	if (!pid) {
		for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
			signal(signals[i], SIG_IGN);
		meter(options, ends[0]);
	}

	*line = ends[1];
	if (read(*line, &byte, 1) < 0)
		warn("cannot count");
	return pid;
}

static void pass_on(int number)
{
	if (command && number != SIGINT && number != SIGQUIT)
		kill(command, number);
}

static void start_command(char **words)
{
	sigset_t held, old;

	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&held, signals[i]);
	sigprocmask(SIG_BLOCK, &held, &old);

	command = fork();
	if (command < 0)
		fail(EXIT_CANNOT_RUN, "cannot run %s: %m", *words);
	for (size_t i = 0; command && i < ARRAY_SIZE(signals); i++)
		signal(signals[i], pass_on);
	sigprocmask(SIG_SETMASK, &old, NULL);
	if (command)
		return;

	execvp(*words, words);
	fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %m", *words);
}

static int exit_as(int status)
{
	/* A core of ours would replace the command's. */
	static const struct rlimit no_core;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);

	setrlimit(RLIMIT_CORE, &no_core);
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

int run_command(const struct options *options, char **words)
{
	int line = -1, status = 0;
	pid_t counting;

	/* Where this is inherited as ignored, no status can be waited for. */
	signal(SIGCHLD, SIG_DFL);
	counting = start_meter(options, &line);
	start_command(words);
	waitpid(command, &status, 0);
	command = 0;

	close(line);
	if (counting > 0)
		waitpid(counting, NULL, 0);
	return exit_as(status);
}
