// SPDX-License-Identifier: GPL-2.0
/* INTERVAL [COUNT]: printing rates, a line for each counter that moves. */
#include <time.h>

#include "catalog.h"
#include "rdmastat.h"

static void print_start(struct json_object *record, const char *clock)
{
	printf("%s ", clock);
	print_link(record);
	if (get(record, "cookie"))
		print_field(record, get(record, "netns") ? "netns" :
				    get(record, "inode") ? "inode" : "cookie");
}

/* Returns how many lines that took. */
static int print_rates(struct json_object *record, const char *clock)
{
	struct json_object *rates = get(record, "rates");
	char human[HUMAN_SIZE];
	int lines = 0;

	json_object_object_foreach(get(record, "counters"), name, value) {
		bool gauge = catalog_is(name, "gauge");
		double number = json_object_get_double(gauge ? value : get(rates, name));

		if ((!gauge && !get(rates, name)) ||
		    (!number && !options.all && !filter_has_counters()))
			continue;
		print_start(record, clock);
		printf("  %-34s %11s\n", name, gauge ? json_object_get_string(value) :
		       text_human(human, number, catalog_rate_unit(name)));
		lines++;
	}
	if (get(record, "stale")) {
		print_start(record, clock);
		print_stale(record);
		putchar('\n');
		lines++;
	}
	return lines;
}

static void print_sample(struct json_object *records)
{
	time_t seconds = time(NULL);
	char clock[16];
	int lines = 0;

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	for_each(record, records) {
		add_number(record, "time", seconds);
		if (!options.json)
			lines += print_rates(record, clock);
	}
	if (options.json)
		print_json(records);
	else if (!lines)
		printf("%s (no counter has moved)\n", clock);
	else if (lines > 1)
		putchar('\n');
	output_end();
}

int show_or_watch(const struct command *command, char **words)
{
	struct schedule schedule = schedule_parse(words);
	struct json_object *records;
	struct meter meter = {};

	if (!*words) {
		present(command, command->gather());
		return EXIT_SUCCESS;
	}
	if (options.output)
		fail(EXIT_USAGE, "--output does not go with an interval");

	for (;;) {
		records = command->gather();
		if (meter_update(&meter, records)) {
			print_sample(records);
			schedule.left -= schedule.left > 0;
		}
		json_object_put(records);
		if (!schedule.left)
			return EXIT_SUCCESS;
		schedule_advance(&schedule);
		schedule_sleep(&schedule);
	}
}
