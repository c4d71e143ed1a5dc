/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_SCREEN_H
#define _RDMASTAT_OUT_SCREEN_H

#include "model/rank.h"

/* What "rdmastat top" shows. */
struct screen {
	enum view view;
	double interval;
	/* NULL until there have been two samples. */
	struct ranking *ranking;
	/* The user has picked a row, whose key is @picked. */
	bool has_picked;
	struct record_key picked;
};

void screen_open(void);
void screen_draw(const struct screen *screen);

#endif
