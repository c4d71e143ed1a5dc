// SPDX-License-Identifier: GPL-2.0
/* rdmastat status */
#include <err.h>

#include "cmd/status.h"
#include "model/health.h"
#include "out/file.h"
#include "sys/genl.h"

/* Reading these tries every query. */
#define FROM_FIRMWARE	(BIT(RECORD_PORT) | BIT(RECORD_SET) | BIT(RECORD_FLOW))

int run_status(const struct options *options, char **words)
{
	struct sample *sample;
	bool unhealthy;

	expect_no_more(words);
	sample = genl_sample(&options->filter,
			     WITH_DEVICES | (options->dry_run ? 0 : FROM_FIRMWARE));
	unhealthy = health_find_problems(sample);

	output_begin(options->output);
	options->printer->status(sample->devices);
	if (!sample->devices && options->printer->for_people)
		warnx("there is no RDMA device");
	output_end();
	sample_free(sample);
	return unhealthy ? EXIT_UNHEALTHY : EXIT_SUCCESS;
}
