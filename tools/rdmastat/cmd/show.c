// SPDX-License-Identifier: GPL-2.0
/* rdmastat show, owner, netns, mr and flow: the records of one kind, or their rates. */
#include <err.h>

#include "cmd/show.h"
#include "cmd/unmatched.h"
#include "model/rates.h"
#include "out/file.h"
#include "sys/genl.h"

#define SEE_ENDED	"see \"rdmastat owner --since 1h\" for those that have ended"

static bool has_values(const struct record *records)
{
	while (records && !records->num_values)
		records = records->next;
	return records;
}

static struct sample *take(const struct options *options, const struct filter *filter,
			   enum record_kind kind, bool first)
{
	struct sample *sample = genl_sample(filter, BIT(kind) | WITH_FAILURES);

	if (first)
		note_unmatched_counters(filter, sample);
	if (first && options->printer->for_people)
		note_unmatched_names(filter, sample->records[kind]);
	if (kind == RECORD_PORT && filter->num_counters && !has_values(sample->records[kind]))
		fail(EXIT_FAILURE, "see \"rdmastat --all\" for the counters that can match");
	if (kind == RECORD_OWNER)
		genl_need_owners(sample);
	return sample;
}

/* The host is no owner. One that has ended is shown if it was asked for, or has counted since. */
static bool is_shown(const void *context, const struct record *record)
{
	const struct options *options = context;

	if (record_is_hosts(record) || !filter_wants_owner(&options->filter, record))
		return false;
	return !record_is_over(record) || record_has_moved(record) ||
	       (options->filter.since &&
		record->owner.identity->ended / 1000 + options->filter.since >= time(NULL));
}

/* Copies, since the next sample's rates need all of them. */
static struct record *shown_records(const struct options *options, struct sample *sample,
				    enum record_kind kind)
{
	if (kind != RECORD_OWNER)
		return sample->records[kind];
	return sample_select(sample, kind, is_shown, options);
}

static int show(const struct options *options, enum record_kind kind, const char *if_none)
{
	struct sample *sample = take(options, &options->filter, kind, true);
	const struct record *records = shown_records(options, sample, kind);

	output_begin(options->output);
	options->printer->records(records, options_want_zeros(options));
	if (!records && options->printer->for_people)
		warnx("%s", if_none);
	output_end();
	sample_free(sample);
	return EXIT_SUCCESS;
}

static int watch(const struct options *options, enum record_kind kind, char **words)
{
	struct schedule schedule = parse_schedule(words);
	struct filter filter = options->filter;
	struct sample *sample, *previous;

	if (options->output)
		fail(EXIT_USAGE, "--output does not go with an interval");

	filter.since += schedule_reach(&schedule, 1);
	sample = take(options, &filter, kind, true);
	for (; schedule.left; schedule.left -= schedule.left > 0) {
		schedule_advance(&schedule);
		schedule_sleep(&schedule);
		previous = sample;
		sample = take(options, &filter, kind, false);
		rates_compute(sample, previous);
		sample_free(previous);

		options->printer->rates(shown_records(options, sample, kind), sample->interval,
					time(NULL), options_want_zeros(options));
		output_end();
	}
	sample_free(sample);
	return EXIT_SUCCESS;
}

int show_ports(const struct options *options, char **words)
{
	if (*words)
		return watch(options, RECORD_PORT, words);
	return show(options, RECORD_PORT, "there is no RDMA device");
}

int show_namespaces(const struct options *options, char **words)
{
	if (*words)
		return watch(options, RECORD_NETNS, words);
	return show(options, RECORD_NETNS,
		    "no other network namespace is using an RDMA device, " SEE_ENDED);
}

int show_owners(const struct options *options, char **words)
{
	char if_none[128];

	if (*words)
		return watch(options, RECORD_OWNER, words);
	snprintf(if_none, sizeof(if_none), "no %sowner %s", options->filter.owner ? "such " : "",
		 options->filter.since ? "has used an RDMA device in that time" :
		 "is using an RDMA device, " SEE_ENDED);
	return show(options, RECORD_OWNER, if_none);
}

int show_mrs(const struct options *options, char **words)
{
	expect_no_more(words);
	return show(options, RECORD_MR, "there are no memory regions");
}

int show_flows(const struct options *options, char **words)
{
	expect_no_more(words);
	return show(options, RECORD_FLOW,
		    "no application has made a flow counter since the module was loaded");
}
