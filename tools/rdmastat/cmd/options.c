// SPDX-License-Identifier: GPL-2.0
/* The arguments that commands share. */
#include "cmd/options.h"
#include "util/text.h"

#define MIN_INTERVAL	0.01
#define MAX_INTERVAL	86400

void expect_no_more(char **words)
{
	if (*words)
		fail(EXIT_USAGE, "unexpected argument \"%s\", try \"rdmastat --help\"", *words);
}

/* [INTERVAL [COUNT]] */
struct schedule parse_schedule(char **words)
{
	struct schedule schedule = { .interval = 1, .due = clock_now(), .left = -1 };
	unsigned int count;
	char *end;

	if (!words[0])
		return schedule;
	schedule.interval = strtod(words[0], &end);
	if (*end || !(schedule.interval >= MIN_INTERVAL && schedule.interval <= MAX_INTERVAL))
		fail(EXIT_USAGE, "the interval must be %g to %d seconds, not \"%s\"",
		     MIN_INTERVAL, MAX_INTERVAL, words[0]);

	if (!words[1])
		return schedule;
	if (!text_parse_number(words[1], INT_MAX, &count) || !count)
		fail(EXIT_USAGE, "the count must be a whole number above 0, not \"%s\"", words[1]);
	schedule.left = count;
	expect_no_more(words + 2);
	return schedule;
}
