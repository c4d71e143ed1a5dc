/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_TOP_H
#define _RDMASTAT_TOP_H

#include "rdmastat.h"

#define HISTORY_LENGTH	16

enum view { VIEW_PORT, VIEW_CONTAINER, VIEW_PROCESS, VIEW_MR, NUM_VIEWS };

extern const char * const view_names[NUM_VIEWS];

/*
 * Besides what names it and its "rates", a row has:
 *
 *   key, who, link   what tells it from others, to us and to people
 *   errors, congestion, faults, tx, rx, packets
 *                    sums of rates, if it has such counters
 *   mostly           the counter that says most about it
 */
struct top {
	enum view view;
	double interval;
	/* NULL until there have been two samples. The worst is first. */
	struct json_object *rows;
	/* By key: arrays of "trouble" and "traffic", oldest first. */
	struct json_object *histories;
	struct meter ports, owners, mrs;
	/* The key of the row that the user has picked, if any. */
	char *picked;
	const char *hint;
};

/* top_rows.c */
void top_sample(struct top *top);
void top_switch(struct top *top, enum view view);
double top_history_sum(const struct top *top, struct json_object *row, const char *series);

/* top_screen.c */
void top_open_screen(void);
void top_close_screen(void);
void top_draw(const struct top *top);
size_t top_picked_position(const struct top *top);

#endif
