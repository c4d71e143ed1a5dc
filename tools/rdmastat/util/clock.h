/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_CLOCK_H
#define _RDMASTAT_UTIL_CLOCK_H

/* When the samples of a command with an interval are due, in seconds. */
struct schedule {
	double interval;
	double due;
	/* How many are still to be shown. Negative if there is no end. */
	long left;
};

double clock_now(void);
void schedule_advance(struct schedule *schedule);
double schedule_reach(const struct schedule *schedule, int samples);
void schedule_sleep(const struct schedule *schedule);

#endif
