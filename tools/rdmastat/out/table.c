// SPDX-License-Identifier: GPL-2.0
/* The table of "rdmastat top", for a screen or as plain text. */
#include <sys/param.h>

#include "model/failures.h"
#include "model/link.h"
#include "out/fields.h"
#include "out/table.h"
#include "util/shorten.h"
#include "util/text.h"

#define MIN_WHO_WIDTH	22
#define MAX_WHO_WIDTH	44
#define MIN_LINK_WIDTH	10
#define MAX_LINK_WIDTH	18
#define QP_VIEWS	(~BIT(VIEW_MR))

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
	{ "LINK", CELL_LINK, NULL, MIN_LINK_WIDTH, 3, ~BIT(VIEW_PORT) },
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

static int width_of(const struct table *table, const struct column *column)
{
	return column->cell == CELL_LINK ? table->link_width : column->width;
}

/* Returns how much they leave for the names. */
static int choose_columns(struct table *table, int max_rank, bool with_history)
{
	int used = 0, before_history = -1;

	table->shown = 0;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &columns[i];

		if (!(column->views & BIT(table->ranking->view)) || column->rank > max_rank ||
		    (column->cell == CELL_HISTORY && !with_history))
			continue;
		if (column->cell == CELL_HISTORY)
			before_history = used;
		table->shown |= BIT(i);
		used += 1 + width_of(table, column);
	}
	table->history_x = before_history + 1;
	return table->width - used;
}

/* Widens *@width to fit it. */
static const char *harmless(struct obstack *arena, const char *name, int *width)
{
	char *copy = text_make_harmless(name);

	name = arena_printf(arena, "%s", copy);
	free(copy);
	*width = MAX(*width, text_width(name));
	return name;
}

struct table table_lay_out(struct obstack *arena, const struct ranking *ranking, int width,
			   bool with_history)
{
	size_t count = ranking->num_rows;
	struct table table = {
		.arena = arena, .ranking = ranking, .width = width,
		.who_width = MIN_WHO_WIDTH, .link_width = MIN_LINK_WIDTH,
		.who = arena_zalloc(arena, count * sizeof(*table.who)),
		.links = arena_zalloc(arena, count * sizeof(*table.links)),
	};
	int room, max_rank = ARRAY_SIZE(columns);

	for (size_t i = 0; i < count; i++) {
		table.who[i] = harmless(arena, ranking->rows[i]->who, &table.who_width);
		table.links[i] = harmless(arena, ranking->rows[i]->link, &table.link_width);
	}
	table.link_width = MIN(table.link_width, MAX_LINK_WIDTH);
	do {
		room = choose_columns(&table, --max_rank, with_history);
	} while (room < MIN_WHO_WIDTH && max_rank);

	table.who_width = MAX(MIN(table.who_width, MIN(room, MAX_WHO_WIDTH)), 1);
	if (table.history_x)
		table.history_x += table.who_width;
	shorten_all(arena, table.who, count, table.who_width);
	shorten_all(arena, table.links, count, table.link_width);
	return table;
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
	case CELL_HISTORY:
		return "";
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

static void add_cell(struct obstack *arena, const char *text, int width, bool is_number)
{
	int spare = MAX(width - text_width(text), 0);

	obstack_printf(arena, "%*s%s%*s ", is_number ? spare : 0, "", text, is_number ? 0 : spare,
		       "");
}

/* Finish the line that is growing in the arena. */
static const char *with_last_cell(const struct table *table, const char *text)
{
	struct obstack *arena = table->arena;
	char *line = arena_finish_text(arena);
	int room = table->width - text_width(line);

	line = arena_printf(arena, "%s%s", line, room > 0 ? shorten(arena, text, room) : "");
	for (size_t length = strlen(line); length && line[length - 1] == ' ';)
		line[--length] = '\0';
	return line;
}

/* That of a row, or TITLES. It is harmless. */
const char *table_line(const struct table *table, int index)
{
	static const char * const titles[NUM_VIEWS] = {
		"PORT", "CONTAINER", "PROCESS", "MR", "OWNER",
	};
	const struct row *row = index == TITLES ? NULL : table->ranking->rows[index];
	char human[HUMAN_SIZE];

	add_cell(table->arena, row ? table->who[index] : titles[table->ranking->view],
		 table->who_width, false);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &columns[i];
		const char *text = column->title;

		if (!(table->shown & BIT(i)))
			continue;
		if (row && column->cell == CELL_LINK)
			text = table->links[index];
		else if (row)
			text = cell_text(row, column, human);
		/* The last column has the rest of the line. */
		if (column->cell == CELL_MOSTLY)
			return with_last_cell(table, text);
		add_cell(table->arena, text, width_of(table, column), column->unit);
	}
	return with_last_cell(table, "");
}

/* Each row's worst failure is below it. */
void table_print(const struct ranking *ranking)
{
	struct obstack arena;
	struct table table;

	arena_init(&arena);
	table = table_lay_out(&arena, ranking, LINE_WIDTH, false);
	puts(table_line(&table, TITLES));
	for (size_t i = 0; i < ranking->num_rows; i++) {
		puts(table_line(&table, i));
		if (ranking->rows[i]->mishaps)
			print_wrapped(mishap_describe(&arena, ranking->rows[i]->mishaps));
	}
	arena_free(&arena);
}
