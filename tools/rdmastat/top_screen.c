// SPDX-License-Identifier: GPL-2.0
/* Drawing "rdmastat top". */
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <unistd.h>
#include <wchar.h>

#include "catalog.h"
#include "top.h"

#define MIN_WHO_WIDTH	22
#define MAX_WHO_WIDTH	44
#define DETAIL_LINES	8
#define QP_VIEWS	(BIT(VIEW_PORT) | BIT(VIEW_CONTAINER) | BIT(VIEW_PROCESS))

enum { RED = 1, YELLOW };

/* On a narrow screen, the columns with the highest @rank are left out. */
static const struct column {
	const char *title, *key, *unit;
	int width, rank;
	unsigned int views;
} columns[] = {
	{ "LINK", "link", NULL, 10, 3, ~BIT(VIEW_PORT) },
	{ "SIZE", "size", "B", 8, 4, BIT(VIEW_MR) },
	{ "ERR/s", "errors", "", 6, 0, QP_VIEWS },
	{ "CONG/s", "congestion", "", 6, 6, QP_VIEWS },
	{ "FAULT/s", "faults", "", 7, 0, BIT(VIEW_PROCESS) | BIT(VIEW_MR) },
	{ "INVAL/s", "page_invalidations", "", 7, 2, BIT(VIEW_MR) },
	{ "PREF/s", "page_prefetch", "", 7, 5, BIT(VIEW_MR) },
	{ "TX", "tx", "B/s", 9, 5, QP_VIEWS },
	{ "RX", "rx", "B/s", 9, 5, QP_VIEWS },
	{ "PKT/s", "packets", "", 6, 4, QP_VIEWS },
	{ "HISTORY", NULL, NULL, HISTORY_LENGTH, 2, ~0U },
	{ "MOSTLY", "mostly", NULL, 21, 1, QP_VIEWS },
};

struct layout {
	int who_width;
	int max_rank;
};

static bool unicode;

void top_open_screen(void)
{
	setlocale(LC_CTYPE, "");
	unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		fail(EXIT_FAILURE, "top needs a terminal, or --json");
	if (!newterm(NULL, stdout, stdin))
		fail(EXIT_FAILURE, "the terminal is unknown: check TERM");

	before_failing = top_close_screen;
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	if (start_color() == OK && use_default_colors() == OK) {
		init_pair(RED, COLOR_RED, -1);
		init_pair(YELLOW, COLOR_YELLOW, -1);
	}
}

void top_close_screen(void)
{
	endwin();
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

static bool shown(const struct top *top, const struct column *column, int max_rank)
{
	return column->views & BIT(top->view) && column->rank <= max_rank;
}

static struct layout lay_out(const struct top *top)
{
	struct layout layout = { .max_rank = ARRAY_SIZE(columns) };
	int wanted = MIN_WHO_WIDTH;

	do {
		layout.max_rank--;
		layout.who_width = COLS;
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			if (shown(top, &columns[i], layout.max_rank))
				layout.who_width -= columns[i].width + 1;
	} while (layout.who_width < MIN_WHO_WIDTH && layout.max_rank);

	for_each(row, top->rows)
		if ((int)strlen(get_text(row, "who")) > wanted)
			wanted = strlen(get_text(row, "who"));
	wanted = wanted < MAX_WHO_WIDTH ? wanted : MAX_WHO_WIDTH;
	layout.who_width = layout.who_width < wanted ? layout.who_width : wanted;
	layout.who_width = layout.who_width > 0 ? layout.who_width : 0;
	return layout;
}

/* Errors and faults if there have been any, and else traffic. Each row has its own scale. */
static void put_history(const struct top *top, int y, int x, struct json_object *row)
{
	static const char * const bars[] = {
		"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█",
	};
	static const char * const ascii[] = { "_", ".", "-", "=", "+", "*", "%", "#" };
	bool trouble = top_history_sum(top, row, "trouble");
	struct json_object *values = get(get(top->histories, get_text(row, "key")),
					 trouble ? "trouble" : "traffic");
	double highest = 0;

	for_each(value, values)
		if (json_object_get_double(value) > highest)
			highest = json_object_get_double(value);

	color_set(trouble ? RED : 0, NULL);
	x += HISTORY_LENGTH - json_length(values);
	for_each(value, values) {
		double height = highest ? json_object_get_double(value) / highest : 0;

		put(y, x++, 1, height ? (unicode ? bars : ascii)[(int)(height * 7.999)] : " ");
	}
}

static const char *cell_text(struct json_object *row, const struct column *column,
			     char human[HUMAN_SIZE])
{
	struct json_object *value = get(row, column->key) ?: get(get(row, "rates"), column->key);

	if (!column->unit)
		return get_text(row, column->key);
	if (!value)
		return "-";
	if (json_object_is_type(value, json_type_int) &&
	    json_object_get_uint64(value) == UINT64_MAX)
		return "implicit";
	return text_human(human, json_object_get_double(value), column->unit);
}

/* With no @row, the titles. */
static void put_row(const struct top *top, struct layout layout, int y, struct json_object *row,
		    attr_t look)
{
	static const char * const titles[NUM_VIEWS] = { "PORT", "CONTAINER", "PROCESS", "MR" };
	int x = layout.who_width + 1;
	char human[HUMAN_SIZE];

	if (get_real(row, "errors") || get_real(row, "faults"))
		look |= A_BOLD | COLOR_PAIR(RED);
	else if (get_real(row, "congestion") || get(row, "stale"))
		look |= COLOR_PAIR(YELLOW);

	attrset(look);
	mvhline(y, 0, ' ' | look, COLS);
	put(y, 0, layout.who_width, row ? get_text(row, "who") : titles[top->view]);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &columns[i];

		if (!shown(top, column, layout.max_rank))
			continue;
		if (!row)
			put_cell(y, x, column, column->title);
		else if (!column->key)
			put_history(top, y, x, row);
		else if (!column->rank && (get(row, "stale") || get_number(row, "uncounted_qps")))
			put_cell(y, x, column, get(row, "stale") ? "STALE" : "NO SET");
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

static void put_details(int y, int end, struct json_object *row)
{
	static const char * const keys[] = { "link", "netns", "pid", "comm", "cgroup" };
	const struct catalog_entry *entry = catalog_find(get_text(row, "mostly"));
	struct json_object *lines = new_object();
	char human[HUMAN_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (get(row, keys[i]))
			add_printed(lines, "owner", "%s%s %s  ", get_text(lines, "owner"), keys[i],
				    get_text(row, keys[i]));
	json_object_object_foreach(get(row, "rates"), name, rate)
		if (json_object_get_double(rate) >= 0.001)
			add_printed(lines, "rates", "%s%s %s  ", get_text(lines, "rates"), name,
				    text_human(human, json_object_get_double(rate),
					       catalog_rate_unit(name)));
	if (entry)
		add_printed(lines, "advice", "%s: %s %s", entry->name, entry->meaning,
			    entry->check);

	mvhline(y, 0, unicode ? ACS_HLINE : '-', COLS);
	put(y + 1, 0, COLS, get_text(lines, "owner"));
	y = put_wrapped(y + 2, end - 3, get_text(lines, "rates"));
	put_wrapped(y, end, get_text(lines, "advice"));
	json_object_put(lines);
}

static void put_tabs(const struct top *top)
{
	char text[32];
	int x = 0;

	for (enum view view = 0; view < NUM_VIEWS; view++) {
		attrset(view == top->view ? A_REVERSE : A_NORMAL);
		snprintf(text, sizeof(text), view == top->view ? "[%d %s]" : " %d %s ", view + 1,
			 view_names[view]);
		put(0, x, COLS, text);
		x += strlen(text);
	}
	attrset(A_NORMAL);
	snprintf(text, sizeof(text), "every %g s, q quits", top->interval);
	if (x + (int)strlen(text) < COLS)
		put(0, COLS - strlen(text), COLS, text);
}

size_t top_picked_position(const struct top *top)
{
	for (size_t i = 0; top->picked && i < json_length(top->rows); i++)
		if (!strcmp(get_text(json_items(top->rows)[i], "key"), top->picked))
			return i;
	return 0;
}

void top_draw(const struct top *top)
{
	int count = json_length(top->rows), picked = top_picked_position(top);
	int bottom = LINES - (top->hint && LINES > 3);
	int end = LINES >= 2 * DETAIL_LINES && count ? bottom - DETAIL_LINES : bottom;
	int first = picked >= end - 2 ? picked - (end - 3) : 0;
	struct layout layout = lay_out(top);

	erase();
	put_tabs(top);
	put_row(top, layout, 1, NULL, A_REVERSE);
	for (int y = 2, i = first; y < end && i < count; y++, i++)
		put_row(top, layout, y, json_items(top->rows)[i],
			top->picked && i == picked ? A_REVERSE : A_NORMAL);
	if (end < bottom)
		put_details(end, bottom, json_items(top->rows)[picked]);

	if (!top->rows)
		put(2, 0, COLS, "Measuring...");
	else if (bottom < LINES)
		put(bottom, 0, COLS, top->hint);
	refresh();
}
