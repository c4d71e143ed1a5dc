// SPDX-License-Identifier: GPL-2.0
/* Drawing "rdmastat top". */
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <unistd.h>
#include <wchar.h>

#include "model/failures.h"
#include "model/link.h"
#include "model/names.h"
#include "out/screen.h"
#include "util/text.h"

#define MIN_WHO_WIDTH	22
#define MAX_WHO_WIDTH	44
#define DETAIL_LINES	8
#define MISHAP_LINES	2
#define QP_VIEWS	(~BIT(VIEW_MR))

enum { RED = 1, YELLOW };

/* Beside the sums. */
enum { CELL_LINK = NUM_SUMS, CELL_SIZE, CELL_HISTORY, CELL_MOSTLY };

/* On a narrow screen, the columns with the highest @rank are left out. */
static const struct column {
	const char *title;
	int cell;
	const char *unit;
	int width, rank;
	unsigned int views;
} columns[] = {
	{ "LINK", CELL_LINK, NULL, 10, 3, ~BIT(VIEW_PORT) },
	{ "SIZE", CELL_SIZE, "B", 8, 4, BIT(VIEW_MR) },
	{ "ERR/s", SUM_ERRORS, "", 6, 0, QP_VIEWS },
	{ "CONG/s", SUM_CONGESTION, "", 6, 6, QP_VIEWS },
	{ "FAULT/s", SUM_FAULTS, "", 7, 0, BIT(VIEW_PROCESS) | BIT(VIEW_MR) },
	{ "INVAL/s", SUM_INVALIDATIONS, "", 7, 2, BIT(VIEW_MR) },
	{ "PREF/s", SUM_PREFETCHES, "", 7, 5, BIT(VIEW_MR) },
	{ "TX", SUM_TX, "B/s", 9, 5, QP_VIEWS },
	{ "RX", SUM_RX, "B/s", 9, 5, QP_VIEWS },
	{ "PKT/s", SUM_PACKETS, "", 6, 4, QP_VIEWS },
	{ "HISTORY", CELL_HISTORY, NULL, HISTORY_LENGTH, 2, ~0U },
	{ "MOSTLY", CELL_MOSTLY, NULL, 21, 1, QP_VIEWS },
};

struct layout {
	int who_width;
	int max_rank;
};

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
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		fail(EXIT_FAILURE, "top needs a terminal, or --json");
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

/* As much of @text as fits in @width cells, and on the screen. */
static void put(int y, int x, int width, const char *text)
{
	char *harmless = text_make_harmless(text);
	wchar_t c;

	width = width < COLS - x ? width : COLS - x;
	for (const char *s = harmless; *s && move(y, x) == OK;) {
		int length = mbtowc(&c, s, MB_CUR_MAX), cells = length > 0 ? wcwidth(c) : -1;

		if (cells < 1) {
			c = '?';
			cells = 1;
		}
		if (cells > width)
			break;
		addnwstr(&c, 1);
		s += length > 0 ? length : 1;
		x += cells;
		width -= cells;
	}
	free(harmless);
}

static void put_cell(int y, int x, const struct column *column, const char *text)
{
	int spare = column->unit ? column->width - strlen(text) : 0;

	/* The last column has the rest of the line. */
	put(y, x + (spare > 0 ? spare : 0),
	    column == &columns[ARRAY_SIZE(columns) - 1] ? COLS : column->width, text);
}

static bool shown(const struct screen *screen, const struct column *column, int max_rank)
{
	return column->views & BIT(screen->view) && column->rank <= max_rank;
}

static struct layout lay_out(const struct screen *screen)
{
	struct layout layout = { .max_rank = ARRAY_SIZE(columns) };
	const struct ranking *ranking = screen->ranking;
	int wanted = MIN_WHO_WIDTH;

	do {
		layout.max_rank--;
		layout.who_width = COLS;
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			if (shown(screen, &columns[i], layout.max_rank))
				layout.who_width -= columns[i].width + 1;
	} while (layout.who_width < MIN_WHO_WIDTH && layout.max_rank);

	for (size_t i = 0; ranking && i < ranking->num_rows; i++)
		if ((int)strlen(ranking->rows[i]->who) > wanted)
			wanted = strlen(ranking->rows[i]->who);
	wanted = wanted < MAX_WHO_WIDTH ? wanted : MAX_WHO_WIDTH;
	layout.who_width = layout.who_width < wanted ? layout.who_width : wanted;
	layout.who_width = layout.who_width > 0 ? layout.who_width : 0;
	return layout;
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

		put(y, x++, 1, height ? (unicode ? bars : ascii)[(int)(height * 7.999)] : " ");
	}
}

static const char *cell_text(const struct row *row, const struct column *column,
			     char human[HUMAN_SIZE])
{
	const struct record *record = row->record;

	if (!column->rank && row->stale)
		return "STALE";
	if (!column->rank && (record->kind == RECORD_NETNS || record->kind == RECORD_OWNER) &&
	    row->owner && record->usage.uncounted_qps)
		return "NO SET";
	if (!column->rank && row->cable && row->cable->link->lost)
		return "DOWN";
	if (!column->rank && row->cable && link_first_stuck(row->cable) && !row->sums[SUM_ERRORS])
		return "STUCK";

	switch (column->cell) {
	case CELL_LINK:
		return row->link;
	case CELL_MOSTLY:
		return row->mostly ? row->mostly->name : "";
	case CELL_SIZE:
		if (record->mr.size == IMPLICIT_MR)
			return "implicit";
		return text_human(human, record->mr.size, column->unit);
	default:
		if (!(row->has_sums & BIT(column->cell)))
			return "-";
		return text_human(human, row->sums[column->cell], column->unit);
	}
}

static attr_t colour_of(const struct row *row)
{
	if (row->sums[SUM_ERRORS] || row->sums[SUM_FAULTS] ||
	    (row->cable && (row->cable->link->lost || link_first_stuck(row->cable))))
		return A_BOLD | COLOR_PAIR(RED);
	return row->sums[SUM_CONGESTION] || row->stale ? COLOR_PAIR(YELLOW) : A_NORMAL;
}

/* With no @row, the titles. */
static void put_row(const struct screen *screen, struct layout layout, int y,
		    const struct row *row, attr_t look)
{
	static const char * const titles[NUM_VIEWS] = {
		"PORT", "CONTAINER", "PROCESS", "MR", "OWNER",
	};
	int x = layout.who_width + 1;
	char human[HUMAN_SIZE];

	if (row)
		look |= colour_of(row);
	attrset(look);
	mvhline(y, 0, ' ' | look, COLS);
	put(y, 0, layout.who_width, row ? row->who : titles[screen->view]);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &columns[i];

		if (!shown(screen, column, layout.max_rank))
			continue;
		if (!row)
			put_cell(y, x, column, column->title);
		else if (column->cell == CELL_HISTORY)
			put_history(y, x, row);
		else
			put_cell(y, x, column, cell_text(row, column, human));
		attrset(look);
		x += column->width + 1;
	}
	attrset(A_NORMAL);
}

/* Returns the next free line. */
static int put_wrapped(int y, int end, const char *text)
{
	for (const char *line = text; *line && y < end; line = text)
		put(y++, 0, text_next_line(&text, COLS), line);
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
	put(y + 1, 0, COLS, describe_owner(&arena, row, view));
	y += 2;
	for (int i = 0; mishap && i < MISHAP_LINES; i++, mishap = mishap->next)
		put(y++, 0, COLS, mishap_describe(&arena, mishap));
	y = put_wrapped(y, end - 3, describe_rates(&arena, row));
	if (info)
		put_wrapped(y, end, arena_printf(&arena, "%s: %s %s", info->name, info->meaning,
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
		put(0, x, COLS, text);
		x += strlen(text);
	}
	attrset(A_NORMAL);
	snprintf(text, sizeof(text), "every %g s, q quits", screen->interval);
	if (x + (int)strlen(text) < COLS)
		put(0, COLS - strlen(text), COLS, text);
}

void screen_draw(const struct screen *screen)
{
	static const struct ranking none;
	const struct ranking *ranking = screen->ranking ?: &none;
	int picked = screen->has_picked ? ranking_position(ranking, &screen->picked) : 0;
	int bottom = LINES - (ranking->hint && LINES > 3), count = ranking->num_rows;
	int end = LINES >= 2 * DETAIL_LINES && count ? bottom - DETAIL_LINES : bottom;
	int first = picked >= end - 2 ? picked - (end - 3) : 0;
	struct layout layout = lay_out(screen);

	erase();
	put_tabs(screen);
	put_row(screen, layout, 1, NULL, A_REVERSE);
	for (int y = 2, i = first; y < end && i < count; y++, i++)
		put_row(screen, layout, y, ranking->rows[i],
			screen->has_picked && i == picked ? A_REVERSE : A_NORMAL);
	if (end < bottom)
		put_details(end, bottom, ranking->rows[picked], screen->view);

	if (!screen->ranking)
		put(2, 0, COLS, "Measuring...");
	else if (bottom < LINES)
		put(bottom, 0, COLS, ranking->hint);
	refresh();
}
