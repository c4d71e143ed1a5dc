// SPDX-License-Identifier: GPL-2.0
/* Hardware tells the kernel nothing when a requester fails, but its set counts that. */
#include "alarm.h"

/*
 * So many teardowns share a read, for no longer than MAX_SHARE_MS. A destroy is two
 * commands, so that adds 3%. After a pause, the first few each have their own.
 */
#define READ_COST	16
#define MAX_SHARE_MS	100
#define FREE_READS	4
#define PAUSE_MS	1000

/* In any context. */
void rdmastat_bell_ring(struct rdmastat_bell *bell)
{
	atomic_set_release(&bell->rung, true);
	queue_delayed_work(rdmastat_wq, &bell->work, RDMASTAT_WATCH_PAUSE);
}

/* The index of the first counter of failures, or -1. */
int rdmastat_alarm_first(const struct rdmastat_layout *layout)
{
	unsigned int i;

	for (i = 0; i < layout->num; i++)
		if (rdmastat_slot_has(&layout->slots[i], RDMASTAT_FAILURES))
			return i;
	return -1;
}

/* @totals have been read. */
void rdmastat_alarm_update(struct rdmastat_alarm *alarm, struct rdmastat_bell *bell,
			   const struct rdmastat_layout *layout,
			   const struct rdmastat_totals *totals)
{
	u32 total, level = 0, now = bell->rises + 1;
	unsigned int i, named = 0;

	for (i = 0; i < layout->num; i++) {
		if (!rdmastat_slot_has(&layout->slots[i], RDMASTAT_FAILURES | RDMASTAT_FLUSHES))
			continue;

		total = rdmastat_totals_get(totals, i);
		if (rdmastat_slot_has(&layout->slots[i], RDMASTAT_FLUSHES)) {
			level -= total;
			continue;
		}
		level += total;
		if (named < RDMASTAT_NAMED_COUNTERS && alarm->named[named].level != total) {
			alarm->named[named].level = total;
			alarm->named[named].rose_at = now;
			bell->rises = now;
		}
		named++;
	}
	if (level == alarm->level)
		return;

	alarm->level = level;
	alarm->rose_at = now;
	bell->rises = now;
	rdmastat_bell_ring(bell);
}

/* List the counters that have risen after @since, as far as they fit. */
void rdmastat_alarm_names(const struct rdmastat_alarm *alarm, const struct rdmastat_layout *layout,
			  u32 since, char *names, size_t size)
{
	unsigned int i, named = 0;
	size_t used = 0;

	for (i = 0; i < layout->num && named < RDMASTAT_NAMED_COUNTERS; i++) {
		const char *name = layout->descs[i].name;

		if (rdmastat_slot_has(&layout->slots[i], RDMASTAT_FAILURES) &&
		    alarm->named[named++].rose_at > since && used + strlen(name) + 1 < size)
			used += sprintf(names + used, "%s%s", used ? "," : "", name);
	}
}

/* A QP is about to be torn down. Returns when the read that it goes by must have begun. */
ktime_t rdmastat_alarm_share_read(struct rdmastat_alarm *alarm)
{
	ktime_t now = ktime_get();

	if (now > ktime_add_ms(alarm->asked_at, PAUSE_MS))
		alarm->credit = FREE_READS * READ_COST;
	alarm->asked_at = now;

	if (++alarm->credit > READ_COST || now > ktime_add_ms(alarm->since, MAX_SHARE_MS)) {
		/* This teardown is the first of those that share the new read. */
		alarm->credit -= min_t(unsigned int, alarm->credit - 1, READ_COST);
		alarm->since = now;
	}
	return alarm->since;
}

/* If this teardown is the last to share its read, returns true: the caller starts the next. */
bool rdmastat_alarm_renew(struct rdmastat_alarm *alarm)
{
	if (alarm->credit != READ_COST)
		return false;

	alarm->credit = 0;
	alarm->since = ktime_get();
	return true;
}
