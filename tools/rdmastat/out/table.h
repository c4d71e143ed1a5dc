/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TABLE_H
#define _RDMASTAT_OUT_TABLE_H

#include "model/rank.h"

#define TITLES	-1

/* A ranking, fitted to a width. */
struct table {
	struct obstack *arena;
	const struct ranking *ranking;
	/* A bit for each column that there is room for. */
	unsigned int shown;
	int width, who_width, link_width;
	/* Where the caller is to draw each row's history, or 0. */
	int history_x;
	/* By row. They are harmless, and cut to fit. */
	const char **who, **links;
};

struct table table_lay_out(struct obstack *arena, const struct ranking *ranking, int width,
			   bool with_history);
const char *table_line(const struct table *table, int index);
void table_print(const struct ranking *ranking);

#endif
