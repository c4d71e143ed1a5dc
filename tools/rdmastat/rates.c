// SPDX-License-Identifier: GPL-2.0
/* Taking samples at an interval, and turning two of them into rates. */
#include <errno.h>
#include <limits.h>
#include <time.h>

#include "catalog.h"
#include "rdmastat.h"
#include "selector.h"

#define MIN_INTERVAL	0.01
#define MAX_INTERVAL	86400

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* [INTERVAL [COUNT]]. Without a count, .left is negative. */
struct schedule schedule_parse(char **words)
{
	struct schedule schedule = { 1, -1, now() };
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
	if (!parse_number(words[1], INT_MAX, &count) || !count)
		fail(EXIT_USAGE, "the count must be a whole number above 0, not \"%s\"", words[1]);
	schedule.left = count;
	expect_no_more(words + 2);
	return schedule;
}

/* Keep the beat, unless a sample was so slow that the next would follow at once. */
void schedule_advance(struct schedule *schedule)
{
	schedule->due += schedule->interval;
	if (schedule->due < now() + schedule->interval / 4)
		schedule->due = now() + schedule->interval;
}

void schedule_sleep(const struct schedule *schedule)
{
	struct timespec due = { schedule->due, (schedule->due - (time_t)schedule->due) * 1e9 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
		;
}

/* A counter that was unknown, has fallen, or may be catching up has no rate. */
static void add_rates(struct json_object *record, struct json_object *previous, double seconds)
{
	struct json_object *before = get_counters(previous);
	struct json_object *rates = add(record, "rates", new_object());
	/* A namespace, set or MR that is new has counted from zero. A port has a past. */
	bool from_zero = !before && get(record, "cookie");

	add_real(record, "interval", seconds);
	if (get(previous, "stale") &&
	    !json_object_equal(get(previous, "stale"), get(record, "stale")))
		return;

	json_object_object_foreach(get_counters(record), name, value) {
		uint64_t count = json_object_get_uint64(value), last = get_number(before, name);

		if (!is_counter(record, name) || catalog_is(name, "gauge"))
			continue;
		if ((from_zero || get(before, name)) && count >= last)
			add_real(rates, name, (count - last) / seconds);
	}
}

/* Give each record its "rates" since the last call. The first gives none, and false. */
bool meter_update(struct meter *meter, struct json_object *records)
{
	struct json_object *current = new_object();
	bool has_rates = meter->previous;
	double sampled = genl_sample_time();
	char key[128];

	for_each(record, records) {
		snprintf(key, sizeof(key), "%s/%s/%s/%s/%s", get_text(record, "ifindex"),
			 get_text(record, "port"), get_text(record, "cookie"),
			 get_text(record, "id"), get_text(record, "mrn"));
		if (has_rates)
			add_rates(record, get(meter->previous, key), sampled - meter->sampled);
		add(current, key, json_object_get(record));
	}
	meter_reset(meter);
	*meter = (struct meter){ current, sampled };
	return has_rates;
}

void meter_reset(struct meter *meter)
{
	json_object_put(meter->previous);
	meter->previous = NULL;
}
