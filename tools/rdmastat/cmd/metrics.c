// SPDX-License-Identifier: GPL-2.0
/* rdmastat metrics */
#include <err.h>

#include "cmd/metrics.h"
#include "cmd/unmatched.h"
#include "model/health.h"
#include "out/file.h"
#include "sys/genl.h"

int run_metrics(const struct options *options, char **words)
{
	struct filter filter = options->filter;
	struct sample *sample;
	bool loaded;

	expect_no_more(words);
	filter.since = METRICS_LINGER;
	filter.failed_since = METRICS_LINGER;
	sample = genl_try_sample(&filter, BIT(RECORD_PORT) | BIT(RECORD_LINK) | BIT(RECORD_OWNER) |
					  WITH_DEVICES | WITH_VANISHED | WITH_FAILURES);
	loaded = sample;
	/* There is output even so, lest the last values go on being scraped. */
	if (!loaded)
		sample = sample_new();
	health_find_problems(sample);
	note_unmatched_counters(&filter, sample);

	output_begin(options->output);
	options->printer->metrics(metrics_of(sample, loaded, !options->no_zeros));
	output_end();
	if (sample->caller.known && !sample->caller.sees_node)
		warnx(NOT_THE_NODE_MESSAGE);
	sample_free(sample);
	if (!loaded)
		fail(EXIT_NOT_LOADED, NOT_LOADED_MESSAGE);
	return EXIT_SUCCESS;
}
