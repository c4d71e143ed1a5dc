// SPDX-License-Identifier: GPL-2.0
/* Drawing "rdmastat top". */
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <wchar.h>

#include "model/failures.h"
#include "model/link.h"
#include "model/names.h"
#include "out/screen.h"
#include "out/table.h"
#include "util/text.h"

#define DETAIL_LINES	8
#define MISHAP_LINES	2

enum { RED = 1, YELLOW };

static bool unicode;

static void screen_close(void)
{
	endwin();
}

/* Until the program exits. */
void screen_open(void)
{
	setlocale(LC_CTYPE, "");
	unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	if (!newterm(NULL, stdout, stdin))
		fail(EXIT_FAILURE, "the terminal is unknown: check TERM");

	atexit(screen_close);
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	if (start_color() == OK && use_default_colors() == OK) {
		init_pair(RED, COLOR_RED, -1);
		init_pair(YELLOW, COLOR_YELLOW, -1);
	}
}

/* As much as fits on the screen. */
static void put_harmless(int y, int x, const char *harmless)
{
	wchar_t c;

	for (const char *s = harmless; *s && move(y, x) == OK;) {
		int length = mbtowc(&c, s, MB_CUR_MAX), cells = length > 0 ? wcwidth(c) : -1;

		if (cells < 1) {
			c = '?';
			cells = 1;
		}
		if (x + cells > COLS)
			break;
		addnwstr(&c, 1);
		s += length > 0 ? length : 1;
		x += cells;
	}
}

static void put(int y, int x, const char *text)
{
	char *harmless = text_make_harmless(text);

	put_harmless(y, x, harmless);
	free(harmless);
}

/* Errors and faults if there have been any, and else traffic. Each row has its own scale. */
static void put_history(int y, int x, const struct row *row)
{
	static const char * const bars[] = {
		"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█",
	};
	static const char * const ascii[] = { "_", ".", "-", "=", "+", "*", "%", "#" };
	const struct history *history = row->trouble.sum ? &row->trouble : &row->traffic;
	double highest = 0;

	for (int i = 0; i < history->length; i++)
		if (history->values[i] > highest)
			highest = history->values[i];

	color_set(row->trouble.sum ? RED : 0, NULL);
	x += HISTORY_LENGTH - history->length;
	for (int i = 0; i < history->length; i++) {
		double height = highest ? history->values[i] / highest : 0;

		put(y, x++, height ? (unicode ? bars : ascii)[(int)(height * 7.999)] : " ");
	}
}

static attr_t colour_of(const struct row *row)
{
	if (row->sums[SUM_ERRORS] || row->sums[SUM_FAULTS] ||
	    (row->cable && (row->cable->link->lost || link_first_stuck(row->cable))))
		return A_BOLD | COLOR_PAIR(RED);
	return row->sums[SUM_CONGESTION] || row->stale ? COLOR_PAIR(YELLOW) : A_NORMAL;
}

/* @index is that of a row, or TITLES. */
static void put_row(const struct table *table, int y, int index, attr_t look)
{
	const struct row *row = index == TITLES ? NULL : table->ranking->rows[index];

	if (row)
		look |= colour_of(row);
	attrset(look);
	mvhline(y, 0, ' ' | look, COLS);
	put_harmless(y, 0, table_line(table, index));
	if (row && table->history_x)
		put_history(y, table->history_x, row);
	attrset(A_NORMAL);
}

/* Returns the next free line. */
static int put_wrapped(struct obstack *arena, int y, int end, const char *text)
{
	for (const char *line = text; *line && y < end; line = text)
		put(y++, 0, arena_printf(arena, "%.*s", text_next_line(&text, COLS), line));
	return y;
}

static void describe_cable(struct obstack *arena, const struct record *cable)
{
	const struct value *stuck = link_first_stuck(cable);

	obstack_printf(arena, "state %s  ", link_state_name(cable->link));
	if (link_has_rate(cable->link))
		obstack_printf(arena, "rate %g Gb/s  ", cable->link->mbps / 1e3);
	if (stuck)
		obstack_printf(arena, "%s is stuck at its ceiling", stuck->counter->name);
}

static const char *describe_owner(struct obstack *arena, const struct row *row, enum view view)
{
	const struct owner owner = row->owner ? *row->owner : (struct owner){};
	struct name names[MAX_NAMES];

	obstack_printf(arena, "link %s  ", row->link);
	if (row->cable)
		describe_cable(arena, row->cable);
	if (view == VIEW_OWNER && owner.identity) {
		for (size_t i = 0, num = names_list(owner.identity, names); i < num; i++)
			obstack_printf(arena, "%s %s  ", names[i].key, names[i].value);
		return arena_finish_text(arena);
	}
	if (owner.netns)
		obstack_printf(arena, "netns %s  ", owner.netns);
	if (owner.pid)
		obstack_printf(arena, "pid %d  ", owner.pid);
	if (owner.comm)
		obstack_printf(arena, "comm %s  ", owner.comm);
	if (owner.cgroup)
		obstack_printf(arena, "cgroup %s  ", owner.cgroup);
	return arena_finish_text(arena);
}

static const char *describe_rates(struct obstack *arena, const struct row *row)
{
	char human[HUMAN_SIZE];

	for_each(const struct rate, rate, row->rates)
		if (rate->rate >= MIN_RATE)
			obstack_printf(arena, "%s %s  ", rate->counter->name,
				       text_human(human, rate->rate,
						  counter_rate_unit(rate->counter)));
	return arena_finish_text(arena);
}

static void put_details(int y, int end, const struct row *row, enum view view)
{
	const struct counter_info *info = row->mostly ? row->mostly->info : NULL;
	const struct mishap *mishap = row->mishaps;
	struct obstack arena;

	arena_init(&arena);
	mvhline(y, 0, unicode ? ACS_HLINE : '-', COLS);
	put(y + 1, 0, describe_owner(&arena, row, view));
	y += 2;
	for (int i = 0; mishap && i < MISHAP_LINES; i++, mishap = mishap->next)
		put(y++, 0, mishap_describe(&arena, mishap));
	y = put_wrapped(&arena, y, end - 3, describe_rates(&arena, row));
	if (info)
		put_wrapped(&arena, y, end,
			    arena_printf(&arena, "%s: %s %s", info->name, info->meaning,
					 info->check));
	arena_free(&arena);
}

static void put_tabs(const struct screen *screen)
{
	char text[32];
	int x = 0;

	for (enum view view = 0; view < NUM_VIEWS; view++) {
		attrset(view == screen->view ? A_REVERSE : A_NORMAL);
		snprintf(text, sizeof(text), view == screen->view ? "[%d %s]" : " %d %s ", view + 1,
			 view_names[view]);
		put(0, x, text);
		x += strlen(text);
	}
	attrset(A_NORMAL);
	snprintf(text, sizeof(text), "every %g s, q quits", screen->interval);
	if (x + (int)strlen(text) < COLS)
		put(0, COLS - strlen(text), text);
}

void screen_draw(const struct screen *screen)
{
	const struct ranking none = { .view = screen->view }, *ranking = screen->ranking ?: &none;
	int picked = screen->has_picked ? ranking_position(ranking, &screen->picked) : 0;
	int bottom = LINES - (ranking->hint && LINES > 3), count = ranking->num_rows;
	int end = LINES >= 2 * DETAIL_LINES && count ? bottom - DETAIL_LINES : bottom;
	int first = picked >= end - 2 ? picked - (end - 3) : 0;
	struct obstack arena;
	struct table table;

	arena_init(&arena);
	table = table_lay_out(&arena, ranking, COLS, true);
	erase();
	put_tabs(screen);
	put_row(&table, 1, TITLES, A_REVERSE);
	for (int y = 2, i = first; y < end && i < count; y++, i++)
		put_row(&table, y, i, screen->has_picked && i == picked ? A_REVERSE : A_NORMAL);
	if (end < bottom)
		put_details(end, bottom, ranking->rows[picked], screen->view);

	if (!screen->ranking)
		put(2, 0, "Measuring...");
	else if (bottom < LINES)
		put(bottom, 0, ranking->hint);
	refresh();
	arena_free(&arena);
}
