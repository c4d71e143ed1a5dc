/* SPDX-License-Identifier: GPL-2.0 */
/* Who is causing what: the rows of "rdmastat top". */
#ifndef _RDMASTAT_MODEL_RANK_H
#define _RDMASTAT_MODEL_RANK_H

#include "model/sample.h"

#define HISTORY_LENGTH	16
/* What is less than this would be shown as 0. */
#define MIN_RATE	0.001

enum view { VIEW_PORT, VIEW_CONTAINER, VIEW_PROCESS, VIEW_MR, VIEW_OWNER, NUM_VIEWS };

enum sum {
	SUM_ERRORS,
	SUM_CONGESTION,
	SUM_FAULTS,
	SUM_INVALIDATIONS,
	SUM_PREFETCHES,
	SUM_TX,
	SUM_RX,
	SUM_PACKETS,
	NUM_SUMS
};

struct rate {
	const struct counter *counter;
	double rate;
	/* Where other rows are taken away: their rate, and the count that was too much. */
	double others, overdrawn;
	struct rate *next;
};

/* The oldest is first. */
struct history {
	double values[HISTORY_LENGTH];
	int length;
	double sum;
};

struct row {
	/* Its id is a pid, or an MR's number. Processes span ports. */
	struct record_key key;
	/* The first that went into it. */
	const struct record *record;
	/* NULL in a port's row, which has what the others do not. */
	const struct owner *owner;
	const char *who, *link;
	/* In a port's row, the record of its link, if there is one. */
	const struct record *cable;
	const struct stale *stale;
	const struct mishap *mishaps;
	/* The module has counted it, so the other rows need not be taken away. */
	bool counted;
	struct rate *rates;
	double sums[NUM_SUMS];
	/* A bit for each sum that it has counters for. */
	unsigned int has_sums;
	/* The one that says most about it, if any moves. */
	const struct counter *mostly;
	struct history trouble, traffic;
	UT_hash_handle hh;
};

/* It is in the arena of its sample. */
struct ranking {
	enum view view;
	/* The worst is first. */
	struct row **rows;
	size_t num_rows;
	struct row *by_key;
	/* What to say below the rows, if anything. */
	const char *hint;
};

extern const char * const view_names[NUM_VIEWS];

unsigned int view_records(enum view view);
struct ranking *rank(struct sample *sample, enum view view, const struct ranking *previous);
void ranking_free(struct ranking *ranking);
size_t ranking_position(const struct ranking *ranking, const struct record_key *key);

#endif
