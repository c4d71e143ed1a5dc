// SPDX-License-Identifier: GPL-2.0
/* rdmastat top: its arguments, its keys and its clock. */
#include <ctype.h>
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/top.h"
#include "cmd/unmatched.h"
#include "model/rates.h"
#include "out/file.h"
#include "out/json.h"
#include "out/screen.h"
#include "out/table.h"
#include "sys/genl.h"

/* In seconds: how far back the detail pane shows failures. */
#define FAILED_SINCE	600

struct top {
	struct screen screen;
	struct schedule schedule;
	struct filter filter;
	/* The last one. It holds the screen's ranking. */
	struct sample *sample;
};

static void replace_sample(struct top *top, struct sample *sample, struct ranking *ranking)
{
	ranking_free(top->screen.ranking);
	sample_free(top->sample);
	top->screen.ranking = ranking;
	top->sample = sample;
}

static void measure(struct top *top)
{
	/* The host's row then starts from no less than it had: see settle(). */
	unsigned int wanted = view_records(top->screen.view) | (top->sample ? 0 : PORTS_LAST);
	bool details = top->filter.failed_since;
	struct sample *sample = genl_sample(&top->filter, wanted | (details ? WITH_FAILURES : 0));
	struct ranking *ranking = NULL;

	if (top->sample) {
		rates_compute(sample, top->sample);
		ranking = rank(sample, top->screen.view, top->screen.ranking);
		top->schedule.left -= top->schedule.left > 0;
	}
	replace_sample(top, sample, ranking);
	schedule_advance(&top->schedule);
}

static void pick(struct screen *screen, long step)
{
	const struct ranking *ranking = screen->ranking;
	long last, position = 0;

	if (!ranking || !ranking->num_rows)
		return;

	last = ranking->num_rows - 1;
	if (screen->has_picked)
		position = ranking_position(ranking, &screen->picked) + step;
	position = position < 0 ? 0 : position > last ? last : position;
	screen->picked = ranking->rows[position]->key;
	screen->has_picked = true;
}

/* Returns false to quit. */
static bool obey(struct top *top, int key)
{
	enum view view = top->screen.view;

	if (key >= '1' && key < '1' + NUM_VIEWS)
		view = key - '1';
	else if (key == '\t' || key == KEY_RIGHT)
		view = (view + 1) % NUM_VIEWS;
	else if (key == KEY_BTAB || key == KEY_LEFT)
		view = (view + NUM_VIEWS - 1) % NUM_VIEWS;
	else if (key == KEY_DOWN || key == KEY_UP)
		pick(&top->screen, key == KEY_DOWN ? 1 : -1);
	else if (key == KEY_NPAGE || key == KEY_PPAGE)
		pick(&top->screen, key == KEY_NPAGE ? LINES / 2 : -LINES / 2);

	if (view != top->screen.view) {
		replace_sample(top, NULL, NULL);
		top->screen.view = view;
		top->screen.has_picked = false;
		top->schedule.due = clock_now();
	}
	return key != 'q' && key != 'Q';
}

static bool terminal_is_gone(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

/* Until the next sample is due. Returns false to quit. */
static bool interact(struct top *top)
{
	do {
		double left = top->schedule.due - clock_now();

		screen_draw(&top->screen);
		timeout(left > 0 ? left * 1000 + 1 : 0);
		if (!obey(top, getch()) || terminal_is_gone())
			return false;
	} while (clock_now() < top->schedule.due);
	return true;
}

static void print_each(struct top *top, void (*print)(const struct ranking *ranking),
		       const char *separator)
{
	for (bool first = true; top->schedule.left; first = false) {
		schedule_sleep(&top->schedule);
		measure(top);
		fputs(first ? "" : separator, stdout);
		print(top->screen.ranking);
		output_end();
	}
}

static enum view find_view(const char *name)
{
	for (enum view view = 0; view < NUM_VIEWS; view++)
		if (!strcmp(view_names[view], name))
			return view;
	fail(EXIT_USAGE, "the view must be port, container, process, mr or owner, not \"%s\"",
	     name);
}

int run_top(const struct options *options, char **words)
{
	struct top top = {
		.screen.view = options->printer->for_people ? VIEW_OWNER : VIEW_CONTAINER,
		.filter = options->filter,
	};

	if (*words && isalpha((unsigned char)**words))
		top.screen.view = find_view(*words++);
	top.schedule = parse_schedule(words);
	top.screen.interval = top.schedule.interval;
	top.filter.since = schedule_reach(&top.schedule, HISTORY_LENGTH);
	top.filter.failed_since = options->printer->for_people ? FAILED_SINCE : 0;
	measure(&top);
	note_unmatched_counters(&top.filter, top.sample);

	if (!options->printer->for_people) {
		print_each(&top, json_print_ranking, "");
	} else if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		/* With no interval it ends, as "ssh node rdmastat top" would have it. */
		if (!*words)
			top.schedule.left = 1;
		print_each(&top, table_print, "\n");
	} else {
		screen_open();
		while (interact(&top) && top.schedule.left)
			measure(&top);
	}
	replace_sample(&top, NULL, NULL);
	return EXIT_SUCCESS;
}
