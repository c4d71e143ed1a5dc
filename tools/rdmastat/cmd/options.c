// SPDX-License-Identifier: GPL-2.0
/* The arguments that commands share. */
#include <ctype.h>

#include "cmd/options.h"
#include "util/text.h"

#define MIN_INTERVAL	0.01
#define MAX_INTERVAL	86400
#define MAX_DURATION	1e10

bool options_want_zeros(const struct options *options)
{
	return options->all || options->filter.num_counters;
}

void add_devices(struct filter *filter, char *patterns)
{
	for (char *pattern; (pattern = strsep(&patterns, ","));)
		if (!filter_add_device(filter, pattern))
			fail(EXIT_USAGE, "\"%s\" is not DEVICE or DEVICE/PORT", pattern);
}

/* The filter of @options, for a command whose arguments name devices too. */
struct filter filter_with_devices(const struct options *options, char **words)
{
	struct filter filter = options->filter;

	for (; *words; words++)
		add_devices(&filter, *words);
	return filter;
}

bool is_number(const char *word)
{
	return isdigit((unsigned char)*word) || *word == '.';
}

void expect_no_more(char **words)
{
	if (*words)
		fail(EXIT_USAGE, "unexpected argument \"%s\", try \"rdmastat help\"", *words);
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
	if (isalpha((unsigned char)*words[0]) && end == words[0])
		fail(EXIT_USAGE, "\"%s\" is no interval in seconds, and no RDMA device", words[0]);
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

/* Such as 90, 10m or 1h30m. Returns seconds. */
double parse_duration(const char *text)
{
	static const char units[] = "smhd";
	static const double seconds[] = { 1, 60, 3600, 86400 };
	const char *rest = text, *unit;
	double sum = 0, number;
	char *end;

	do {
		number = isdigit((unsigned char)*rest) ? strtod(rest, &end) : -1;
		/* Only a number by itself needs no unit. */
		unit = number < 0 ? NULL : *end ? strchr(units, *end) : rest == text ? units : NULL;
		if (!unit)
			fail(EXIT_USAGE, "a duration is like 90s, 10m, 1h30m or 2d, not \"%s\"",
			     text);
		sum += number * seconds[unit - units];
		rest = end + !!*end;
	} while (*rest);
	return sum < MAX_DURATION ? sum : MAX_DURATION;
}
