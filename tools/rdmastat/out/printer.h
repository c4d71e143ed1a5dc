/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_PRINTER_H
#define _RDMASTAT_OUT_PRINTER_H

#include <time.h>

#include "model/config.h"
#include "model/failures.h"
#include "model/findings.h"
#include "model/metrics.h"
#include "model/trial.h"

/*
 * A format of output. @zeros asks for counters that a format might leave out, and
 * @entries ends with NULL.
 */
struct printer {
	void (*records)(const struct record *records, bool zeros);
	void (*rates)(const struct record *records, double interval, time_t time, bool zeros);
	void (*links)(const struct record *links, bool zeros);
	void (*trials)(const struct trial *trials);
	void (*status)(const struct device *devices);
	void (*diagnosis)(const struct diagnosis *diagnosis);
	void (*catalog)(const struct counter_info * const *entries);
	void (*metrics)(const struct metric *metrics);
	void (*changes)(const struct change *changes, struct obstack *arena);
	void (*failures)(const struct failure_report *report);
	void (*endpoints)(const struct endpoints *endpoints);
	/* Whether to say on stderr that there is nothing to print. */
	bool for_people;
};

#endif
