/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_ALARM_H
#define _RDMASTAT_MODEL_ALARM_H

#include "../lib/totals.h"
#include "base.h"

/* Further counters of failures raise the alarm too, but are not named. */
#define RDMASTAT_NAMED_COUNTERS	8

/* Between two rounds of asking about QPs. */
#define RDMASTAT_WATCH_PAUSE	msecs_to_jiffies(4)

/**
 * struct rdmastat_alarm - whether a QP of a hardware set, or of the default one, has failed
 * @level: The sum of its counters of failures, less the flushes.
 * @rose_at: When that last changed, by the bell's clock.
 * @named: The same two for each of those counters.
 * @asked_at: When a QP of the set was last torn down.
 * @since: A read that began by then is good enough for the next.
 * @credit: Each teardown adds one, and a read takes many.
 */
struct rdmastat_alarm {
	u32 level;
	u32 rose_at;
	struct {
		u32 level;
		u32 rose_at;
	} named[RDMASTAT_NAMED_COUNTERS];
	ktime_t asked_at;
	ktime_t since;
	unsigned int credit;
};

void rdmastat_bell_ring(struct rdmastat_bell *bell);

/* These are called with base->lock held. */
int rdmastat_alarm_first(const struct rdmastat_layout *layout);
void rdmastat_alarm_update(struct rdmastat_alarm *alarm, struct rdmastat_bell *bell,
			   const struct rdmastat_layout *layout,
			   const struct rdmastat_totals *totals);
void rdmastat_alarm_names(const struct rdmastat_alarm *alarm, const struct rdmastat_layout *layout,
			  u32 since, char *names, size_t size);
ktime_t rdmastat_alarm_share_read(struct rdmastat_alarm *alarm);
bool rdmastat_alarm_renew(struct rdmastat_alarm *alarm);

#endif
