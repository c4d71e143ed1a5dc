// SPDX-License-Identifier: GPL-2.0
/* Turning two samples into rates. */
#include "model/lookup.h"
#include "model/rates.h"

static bool equally_stale(const struct stale *a, const struct stale *b)
{
	for (; a && b; a = a->next, b = b->next)
		if (strcmp(a->family, b->family))
			return false;
	return !a && !b;
}

/* Its values are lower bounds. */
static bool omits_zeros(const struct record *record)
{
	return record->kind == RECORD_OWNER && !record->stale &&
	       (record->usage.missed_binds || record->usage.uncounted_qps);
}

static bool is_rare(const struct counter *counter)
{
	return counter->info && counter->info->presence == PRESENT_ABOVE_ZERO;
}

/* What is new has counted from zero, unless its device has just come, or come back. */
static bool has_a_past(const struct record *record, const struct sample *previous)
{
	if (record->kind == RECORD_OWNER && !record_is_hosts(record))
		return (time_t)(record->owner.identity->started / 1000) < previous->date - 1;
	return record->kind == RECORD_PORT || record->kind == RECORD_LINK ||
	       record->kind == RECORD_OWNER;
}

/* A counter that was unknown, has fallen, is stuck or may be catching up has no rate. */
static void rate_record(struct record *record, const struct record *before, double seconds)
{
	static const struct value zero;

	if (before && before->stale && !equally_stale(before->stale, record->stale))
		return;

	for_each_value(value, record) {
		const struct value *last = &zero;

		if (before)
			last = record_value(before, value->counter->name, value - record->values);
		if (!last && (omits_zeros(before) || (is_rare(value->counter) && !before->stale)))
			last = &zero;
		value->has_rate = last && value->total >= last->total &&
				  !(value->saturated && value->total == last->total) &&
				  !counter_is(value->counter, KIND_GAUGE);
		value->gain = value->has_rate ? value->total - last->total : 0;
		value->rate = value->gain / seconds;
	}
}

static void rate_records(struct sample *sample, const struct sample *previous, int kind)
{
	struct record_index *old = record_index_of(&sample->arena, previous->records[kind]);

	for_each(struct record, record, sample->records[kind]) {
		const struct record *before = record_index_find(old, &record->key);

		if (before || !has_a_past(record, previous))
			rate_record(record, before, sample->interval);
	}
	record_index_free(old);
}

void rates_compute(struct sample *sample, const struct sample *previous)
{
	sample->interval = sample->time - previous->time;
	for (int kind = 0; kind < NUM_RECORD_KINDS; kind++)
		rate_records(sample, previous, kind);
}
