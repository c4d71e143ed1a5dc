// SPDX-License-Identifier: GPL-2.0
/* Finding records by their keys. */
#include "model/lookup.h"

struct record_index {
	struct record *record;
	UT_hash_handle hh;
};

struct record_index *record_index_of(struct obstack *arena, struct record *records)
{
	struct record_index *entry, *index = NULL;

	for_each(struct record, record, records) {
		entry = arena_new(arena, struct record_index);
		entry->record = record;
		HASH_ADD_KEYPTR(hh, index, &record->key, sizeof(record->key), entry);
	}
	return index;
}

struct record *record_index_find(struct record_index *index, const struct record_key *key)
{
	struct record_index *entry;

	HASH_FIND(hh, index, key, sizeof(*key), entry);
	return entry ? entry->record : NULL;
}

/* Before its arena is freed. */
void record_index_free(struct record_index *index)
{
	HASH_CLEAR(hh, index);
}
