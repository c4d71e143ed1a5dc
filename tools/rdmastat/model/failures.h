/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_FAILURES_H
#define _RDMASTAT_MODEL_FAILURES_H

#include "model/endpoints.h"
#include "model/sample.h"

/* In JSON, a report starts with this key and this number. */
#define REPORT_FORMAT_KEY	"rdmastat_failures"
#define REPORT_FORMAT		1

/* What one node says. @peers is ranked. */
struct failure_report {
	const char *node;
	const struct record *failures;
	struct endpoints peers;
	/* Why it may be incomplete. */
	struct problem *caveats;
};

bool failures_any(const struct sample *sample);
void failures_sort(struct sample *sample);
void failures_give_to_owners(struct sample *sample);
void failures_subtract(struct sample *sample, const struct sample *previous);
void failures_count_peers(struct endpoints *peers, const struct record *failures);
struct problem *failures_caveats_of(struct obstack *arena, const struct device *device);
struct problem *failures_caveats(struct sample *sample);
const char *mishap_describe(struct obstack *arena, const struct mishap *mishap);

#endif
