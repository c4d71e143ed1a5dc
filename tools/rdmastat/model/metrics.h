/* SPDX-License-Identifier: GPL-2.0 */
/* A sample as Prometheus wants it: all the series of a metric stand together. */
#ifndef _RDMASTAT_MODEL_METRICS_H
#define _RDMASTAT_MODEL_METRICS_H

#include "model/names.h"

#define MAX_LABELS	(MAX_NAMES + 7)

/* In seconds: how long an owner's series outlive it. */
#define METRICS_LINGER	600

struct labels {
	struct {
		const char *name, *value;
	} each[MAX_LABELS];
	size_t num;
};

struct series {
	const struct labels *labels;
	uint64_t value;
	/* @value is in thousandths. */
	bool milli;
	struct series *prev, *next;
};

struct metric {
	const char *name, *type, *help;
	struct series *series;
	struct metric *prev, *next;
	UT_hash_handle hh;
};

const struct metric *metrics_of(struct sample *sample, bool loaded, bool zeros);

#endif
