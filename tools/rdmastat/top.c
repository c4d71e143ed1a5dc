// SPDX-License-Identifier: GPL-2.0
/* rdmastat top: its arguments, its keys and its clock. */
#include <ctype.h>
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include "top.h"

static void pick(struct top *top, long step)
{
	long last = (long)json_length(top->rows) - 1;
	long position = top->picked ? (long)top_picked_position(top) + step : 0;

	if (last < 0)
		return;
	position = position < 0 ? 0 : position > last ? last : position;
	free(top->picked);
	top->picked = need(strdup(get_text(json_items(top->rows)[position], "key")));
}

/* Returns false to quit. */
static bool obey(struct top *top, struct schedule *schedule, int key)
{
	enum view view = top->view;

	if (key >= '1' && key < '1' + NUM_VIEWS)
		view = key - '1';
	else if (key == '\t' || key == KEY_RIGHT)
		view = (view + 1) % NUM_VIEWS;
	else if (key == KEY_BTAB || key == KEY_LEFT)
		view = (view + NUM_VIEWS - 1) % NUM_VIEWS;
	else if (key == KEY_DOWN || key == KEY_UP)
		pick(top, key == KEY_DOWN ? 1 : -1);
	else if (key == KEY_NPAGE || key == KEY_PPAGE)
		pick(top, key == KEY_NPAGE ? LINES / 2 : -LINES / 2);

	if (view != top->view) {
		top_switch(top, view);
		schedule->due = now();
	}
	return key != 'q' && key != 'Q';
}

static bool terminal_is_gone(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

/* Until the next sample is due. Returns false to quit. */
static bool interact(struct top *top, struct schedule *schedule)
{
	do {
		double left = schedule->due - now();

		top_draw(top);
		timeout(left > 0 ? left * 1000 + 1 : 0);
		if (!obey(top, schedule, getch()) || terminal_is_gone())
			return false;
	} while (now() < schedule->due);
	return true;
}

static enum view find_view(const char *name)
{
	for (enum view view = 0; view < NUM_VIEWS; view++)
		if (!strcmp(view_names[view], name))
			return view;
	fail(EXIT_USAGE, "the view must be port, container, process or mr, not \"%s\"", name);
}

static int run(const struct command *command, char **words)
{
	bool named = *words && isalpha((unsigned char)**words);
	struct top top = { .view = named ? find_view(*words) : VIEW_CONTAINER };
	struct schedule schedule = schedule_parse(words + named);

	top.interval = schedule.interval;
	top_sample(&top);
	if (!options.json)
		top_open_screen();

	for (;;) {
		schedule_advance(&schedule);
		if ((!options.json && !interact(&top, &schedule)) || !schedule.left)
			break;
		if (options.json)
			schedule_sleep(&schedule);

		top_sample(&top);
		schedule.left -= top.rows && schedule.left > 0;
		if (options.json) {
			print_json(top.rows);
			output_end();
		}
	}
	if (!options.json)
		top_close_screen();
	return EXIT_SUCCESS;
}

const struct command top_command = {
	.name = "top",
	.arguments = "[VIEW] [INTERVAL [COUNT]]",
	.summary = "who is causing what, live",
	.options = "c",
	.run = run,
};
