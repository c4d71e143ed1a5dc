// SPDX-License-Identifier: GPL-2.0
/* rdmastat link */
#include <err.h>

#include "cmd/link.h"
#include "cmd/unmatched.h"
#include "model/rates.h"
#include "out/file.h"
#include "sys/genl.h"

/* In seconds: over how long throughput is measured, if no interval is given. */
#define GLANCE	0.25

int show_links(const struct options *options, char **words)
{
	struct schedule schedule = parse_schedule(words);
	struct sample *sample, *previous;

	if (*words && options->output)
		fail(EXIT_USAGE, "--output does not go with an interval");
	if (!*words) {
		schedule.interval = GLANCE;
		schedule.left = 1;
	}

	sample = genl_sample(&options->filter, BIT(RECORD_LINK));
	genl_need_links(sample);
	note_unmatched_counters(&options->filter, sample);
	for (; schedule.left; schedule.left -= schedule.left > 0) {
		schedule_advance(&schedule);
		schedule_sleep(&schedule);
		previous = sample;
		/* One glance must not fall within a lifespan. */
		sample = (*words ? genl_sample : genl_fresh_sample)(&options->filter,
								   BIT(RECORD_LINK));
		rates_compute(sample, previous);
		sample_free(previous);

		output_begin(options->output);
		options->printer->links(sample->records[RECORD_LINK], options_want_zeros(options));
		if (!sample->records[RECORD_LINK] && options->printer->for_people)
			warnx("there is no RDMA device");
		output_end();
	}
	sample_free(sample);
	return EXIT_SUCCESS;
}
