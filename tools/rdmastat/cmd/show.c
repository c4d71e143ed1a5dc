// SPDX-License-Identifier: GPL-2.0
/* rdmastat show, netns, mr and flow: the records of one kind, or their rates. */
#include <err.h>

#include "cmd/show.h"
#include "model/rates.h"
#include "out/file.h"
#include "sys/genl.h"

static bool has_values(const struct record *records)
{
	while (records && !records->num_values)
		records = records->next;
	return records;
}

static struct sample *take(const struct options *options, enum record_kind kind)
{
	struct sample *sample = genl_sample(&options->filter, BIT(kind));

	if (kind == RECORD_PORT && options->filter.num_counters &&
	    !has_values(sample->records[kind]))
		fail(EXIT_FAILURE, "no counter matches --counter, see \"rdmastat --all\"");
	return sample;
}

static bool wants_zeros(const struct options *options)
{
	return options->all || options->filter.num_counters;
}

static int show(const struct options *options, enum record_kind kind, const char *if_none)
{
	struct sample *sample = take(options, kind);

	output_begin(options->output);
	options->printer->records(sample->records[kind], wants_zeros(options));
	if (!sample->records[kind] && options->printer->for_people)
		warnx("%s", if_none);
	output_end();
	sample_free(sample);
	return EXIT_SUCCESS;
}

static int watch(const struct options *options, enum record_kind kind, char **words)
{
	struct schedule schedule = parse_schedule(words);
	struct sample *sample, *previous;

	if (options->output)
		fail(EXIT_USAGE, "--output does not go with an interval");

	for (sample = take(options, kind); schedule.left; schedule.left -= schedule.left > 0) {
		schedule_advance(&schedule);
		schedule_sleep(&schedule);
		previous = sample;
		sample = take(options, kind);
		rates_compute(sample, previous);
		sample_free(previous);

		options->printer->rates(sample->records[kind], sample->interval, time(NULL),
					wants_zeros(options));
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
	return show(options, RECORD_NETNS, "no other network namespace has used an RDMA device");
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
