// SPDX-License-Identifier: GPL-2.0
/* Turning two samples into rates. */
#include "model/rates.h"

struct entry {
	const struct record *record;
	UT_hash_handle hh;
};

static bool equally_stale(const struct stale *a, const struct stale *b)
{
	for (; a && b; a = a->next, b = b->next)
		if (strcmp(a->family, b->family))
			return false;
	return !a && !b;
}

/* It is mostly at the same @position. */
static const struct value *find_value(const struct record *record, const char *name,
				      size_t position)
{
	for (size_t i = 0; i < record->num_values; i++) {
		const struct value *value = &record->values[(position + i) % record->num_values];

		if (!strcmp(value->counter->name, name))
			return value;
	}
	return NULL;
}

/* A counter that was unknown, has fallen, or may be catching up has no rate. */
static void rate_record(struct record *record, const struct record *before, double seconds)
{
	/* A namespace, set or MR that is new has counted from zero. A port has a past. */
	static const struct value zero;

	if (!before && record->kind == RECORD_PORT)
		return;
	if (before && before->stale && !equally_stale(before->stale, record->stale))
		return;

	for_each_value(value, record) {
		const struct value *last = &zero;

		if (before)
			last = find_value(before, value->counter->name, value - record->values);
		value->has_rate = last && value->total >= last->total &&
				  !counter_is(value->counter, KIND_GAUGE);
		if (value->has_rate)
			value->rate = (value->total - last->total) / seconds;
	}
}

static void rate_records(struct sample *sample, struct record *records,
			 const struct record *previous)
{
	struct entry *entry, *by_key = NULL;

	for_each(const struct record, record, previous) {
		entry = arena_new(&sample->arena, struct entry);
		entry->record = record;
		HASH_ADD_KEYPTR(hh, by_key, &record->key, sizeof(record->key), entry);
	}
	for_each(struct record, record, records) {
		HASH_FIND(hh, by_key, &record->key, sizeof(record->key), entry);
		rate_record(record, entry ? entry->record : NULL, sample->interval);
	}
	HASH_CLEAR(hh, by_key);
}

void rates_compute(struct sample *sample, const struct sample *previous)
{
	sample->interval = sample->time - previous->time;
	for (int kind = 0; kind < NUM_RECORD_KINDS; kind++)
		rate_records(sample, sample->records[kind], previous->records[kind]);
}
