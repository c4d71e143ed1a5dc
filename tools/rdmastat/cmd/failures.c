// SPDX-License-Identifier: GPL-2.0
/* rdmastat qp and rdmastat failures */
#include <err.h>
#include <sys/utsname.h>

#include "cmd/failures.h"
#include "cmd/unmatched.h"
#include "out/file.h"
#include "sys/collected.h"
#include "sys/genl.h"
#include "sys/lid.h"
#include "util/text.h"

#define FAILURES	(BIT(RECORD_FAILURE) | WITH_DEVICES | WITH_OUTAGES)

/* In seconds. Each look reaches back past the start of the last. */
#define FOLLOW_INTERVAL	1
#define FOLLOW_OVERLAP	1

static bool is_wanted(const void *filter, const struct record *record)
{
	return filter_wants_connection(filter, record);
}

static void warn_of(const struct problem *caveats)
{
	for_each(const struct problem, caveat, caveats) {
		char *harmless = text_make_harmless(caveat->text);

		warnx("%s", harmless);
		free(harmless);
	}
}

static bool is_narrowed(const struct filter *filter)
{
	return filter->owner || filter->peer || filter->failing;
}

int run_qp(const struct options *options, char **words)
{
	const struct filter *filter = &options->filter;
	const struct record *qps;
	struct sample *sample;

	expect_no_more(words);
	sample = genl_sample(filter, BIT(RECORD_QP) | ASK_DRIVER);
	if (options->printer->for_people)
		note_unmatched_names(filter, sample->records[RECORD_QP]);
	qps = sample_select(sample, RECORD_QP, is_wanted, filter);

	output_begin(options->output);
	options->printer->records(qps, false);
	output_end();
	if (!qps && options->printer->for_people)
		warnx(is_narrowed(filter) ? "no QP matches" : "there are no QPs");
	if (filter->failing)
		warn_of(failures_caveats(sample));
	sample_free(sample);
	return EXIT_SUCCESS;
}

static bool same_texts(const struct problem *a, const struct problem *b)
{
	for (; a && b; a = a->next, b = b->next)
		if (strcmp(a->text, b->text))
			return false;
	return !a && !b;
}

/* After a @previous sample, only if there is something new to say. Returns if there is any. */
static bool report(const struct options *options, struct sample *sample, struct sample *previous)
{
	struct failure_report report = { .peers.arena = &sample->arena };
	struct record *all = sample->records[RECORD_FAILURE];
	struct utsname name;
	bool new_caveats;

	sample->records[RECORD_FAILURE] = sample_select(sample, RECORD_FAILURE, is_wanted,
							&options->filter);
	if (previous)
		failures_subtract(sample, previous);
	lid_find_local(sample);
	report.failures = sample->records[RECORD_FAILURE];
	sample->records[RECORD_FAILURE] = all;

	uname(&name);
	report.node = text_copy_valid(&sample->arena, name.nodename);
	report.caveats = failures_caveats(sample);
	new_caveats = !previous || !same_texts(report.caveats, failures_caveats(previous));
	failures_count_peers(&report.peers, report.failures);
	if (report.failures || new_caveats)
		options->printer->failures(&report);
	output_end();
	if (new_caveats && options->printer->for_people)
		warn_of(report.caveats);
	endpoints_free(&report.peers);
	return report.failures;
}

/* Hardware tells nobody when a requester fails, so this asks, and does not wait to be told. */
static __noreturn void follow(const struct options *options, struct sample *sample)
{
	struct schedule schedule = { .interval = FOLLOW_INTERVAL, .due = clock_now() };
	struct filter filter = options->filter;
	struct sample *previous;
	double began = sample->time;

	for (;;) {
		schedule_advance(&schedule);
		schedule_sleep(&schedule);
		previous = sample;
		filter.failed_since = clock_now() - began + FOLLOW_OVERLAP;
		began = clock_now();
		sample = genl_sample(&filter, FAILURES);
		report(options, sample, previous);
		sample_free(previous);
	}
}

static void read_file(struct collected *collected, const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;

	if (!file) {
		warn("cannot read %s", path);
		collected->bad = true;
		return;
	}
	collected_read(collected, path, file);
	if (file != stdin)
		fclose(file);
}

static int merge_files(const struct options *options, char **paths)
{
	const struct filter *filter = &options->filter;
	struct obstack arena;
	struct collected collected = { .endpoints.arena = &arena };

	if (!*paths || options->follow || filter->since || filter->num_devices ||
	    is_narrowed(filter))
		fail(EXIT_USAGE, "usage: rdmastat failures [-j] [-o FILE] --merge FILE...");

	arena_init(&arena);
	for (; *paths; paths++)
		read_file(&collected, *paths);
	endpoints_rank(&collected.endpoints);

	output_begin(options->output);
	options->printer->endpoints(&collected.endpoints);
	output_end();
	if (collected.reports && !collected.failures && options->printer->for_people)
		warnx("no QP has failed in these reports");
	if (collected.incomplete)
		warnx("%u of %u reports say that they are incomplete", collected.incomplete,
		      collected.reports);
	collected_free(&collected);
	arena_free(&arena);
	return collected.bad ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_failures(const struct options *options, char **words)
{
	struct filter filter = options->filter;
	struct sample *sample;

	if (options->merge)
		return merge_files(options, words);
	expect_no_more(words);
	if (options->follow && options->output)
		fail(EXIT_USAGE, "--output does not go with --follow");

	filter.failed_since = filter.since;
	sample = genl_sample(&filter, FAILURES | ASK_DRIVER);
	if (options->printer->for_people)
		note_unmatched_names(&filter, sample->records[RECORD_FAILURE]);
	output_begin(options->output);
	if (!report(options, sample, NULL) && !options->follow && options->printer->for_people)
		warnx("no %sQP is known to have failed%s", is_narrowed(&filter) ? "such " : "",
		      filter.since ? " in that time" : "");
	if (options->follow)
		follow(options, sample);
	sample_free(sample);
	return EXIT_SUCCESS;
}
