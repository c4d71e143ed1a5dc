// SPDX-License-Identifier: GPL-2.0
/* rdmastat doctor */
#include <sys/param.h>

#include "cmd/doctor.h"
#include "model/diagnose.h"
#include "model/rates.h"
#include "out/file.h"
#include "sys/genl.h"
#include "sys/sysfs.h"

/* In seconds: for how long it reads, and how far it looks back for failures and resets. */
#define DEFAULT_INTERVAL	3
#define DEFAULT_SINCE		600

#define COUNTS	(BIT(RECORD_PORT) | BIT(RECORD_LINK) | BIT(RECORD_OWNER) | BIT(RECORD_MR) | \
		 WITH_DEVICES | WITH_VANISHED)

/* To node-problem-detector 1 is a problem of the node, and anything above it unknown. */
enum { EXIT_FAULTY = 1, EXIT_CANNOT_TELL = 4 };

int run_doctor(const struct options *options, char **words)
{
	struct filter filter = options->filter;
	struct schedule schedule;
	struct sample *before, *sample;
	struct diagnosis diagnosis;
	int status = EXIT_SUCCESS;

	fail_with(EXIT_CANNOT_TELL);
	/* One that has vanished is in no list, so any word may be a device. */
	while (*words && !is_number(*words))
		add_devices(&filter, *words++);
	schedule = parse_schedule(words);
	if (*words)
		expect_no_more(words + 1);
	else
		schedule.interval = DEFAULT_INTERVAL;

	filter.failed_since = filter.since ?: DEFAULT_SINCE;
	filter.since = schedule_reach(&schedule, 1);
	/* A device that must be asked about each QP then has all the interval to answer. */
	before = genl_sample(&filter, COUNTS | BIT(RECORD_FAILURE) | ASK_DRIVER);
	genl_need_links(before);
	/* Values that are kept for longer than the interval would seem to stand still. */
	schedule.due = clock_now() + MAX(schedule.interval, sample_lifespan(before));
	schedule_sleep(&schedule);
	sample = genl_sample(&filter, COUNTS | BIT(RECORD_QP) | BIT(RECORD_FAILURE));
	rates_compute(sample, before);
	for_each(struct device, device, sample->devices)
		device->is_virtual = device->function && sysfs_is_virtual(device->function);

	diagnosis = diagnose(sample, before, filter.failed_since);
	sample_free(before);
	output_begin(options->output);
	options->printer->diagnosis(&diagnosis);
	output_end();

	if (diagnosis.verdict == VERDICT_FAULTY)
		status = EXIT_FAULTY;
	else if (diagnosis.verdict == VERDICT_UNKNOWN)
		status = EXIT_CANNOT_TELL;
	diagnosis_free(&diagnosis);
	sample_free(sample);
	return status;
}
