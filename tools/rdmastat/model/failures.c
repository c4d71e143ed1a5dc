// SPDX-License-Identifier: GPL-2.0
/* Sorting the failures of a sample by time, by owner and by peer. */
#include "model/causes.h"
#include "model/failures.h"
#include "model/health.h"
#include "model/lookup.h"
#include "util/text.h"

/* Whether an owner has had one. */
bool failures_any(const struct sample *sample)
{
	for_each(const struct record, owner, sample->records[RECORD_OWNER])
		if (owner->usage.failures)
			return true;
	return false;
}

static int by_time(const struct record *a, const struct record *b)
{
	return compare(a->connection->time, b->connection->time);
}

void failures_sort(struct sample *sample)
{
	DL_SORT(sample->records[RECORD_FAILURE], by_time);
}

static struct record *find_owner(struct record_index *owners, const struct record *record)
{
	struct record_key key = owner_key_of(record);

	return record_index_find(owners, &key);
}

static int differ(const struct mishap *a, const struct mishap *b)
{
	return a->example->cause != b->example->cause ||
	       strcmp(a->example->peer ?: "", b->example->peer ?: "");
}

static int commonest_first(const struct mishap *a, const struct mishap *b)
{
	return compare(b->count, a->count);
}

static void add_mishap(struct obstack *arena, struct record *owner, const struct record *failure)
{
	struct mishap *mishap, like = { .example = failure->connection };

	LL_SEARCH(owner->usage.mishaps, mishap, &like, differ);
	if (!mishap) {
		mishap = arena_new(arena, struct mishap);
		LL_PREPEND(owner->usage.mishaps, mishap);
	}
	mishap->example = failure->connection;
	mishap->count++;
}

/* An owner's counts may be older than the records, and then the next sample has both. */
void failures_give_to_owners(struct sample *sample)
{
	struct record_index *owners = NULL;

	if (sample->records[RECORD_FAILURE])
		owners = record_index_of(&sample->arena, sample->records[RECORD_OWNER]);
	for_each(const struct record, failure, sample->records[RECORD_FAILURE]) {
		struct record *owner = find_owner(owners, failure);

		if (owner && owner->usage.failures)
			add_mishap(&sample->arena, owner, failure);
	}
	record_index_free(owners);
	for_each(struct record, owner, sample->records[RECORD_OWNER])
		LL_SORT(owner->usage.mishaps, commonest_first);
}

/* Leave in @sample only what has failed since @previous. */
void failures_subtract(struct sample *sample, const struct sample *previous)
{
	struct record_index *old = record_index_of(&sample->arena,
						   previous->records[RECORD_FAILURE]);
	struct record *failure, *next;

	DL_FOREACH_SAFE(sample->records[RECORD_FAILURE], failure, next) {
		const struct record *seen = record_index_find(old, &failure->key);

		/* The numbers start again with each load. */
		if (seen && !by_time(seen, failure))
			DL_DELETE(sample->records[RECORD_FAILURE], failure);
	}
	record_index_free(old);

	old = record_index_of(&sample->arena, previous->records[RECORD_OWNER]);
	for_each(struct record, owner, sample->records[RECORD_OWNER]) {
		const struct record *before = find_owner(old, owner);
		const uint32_t *had = before ? before->usage.failures : NULL;
		uint32_t *has = owner->usage.failures;

		for (int i = 0; has && had && i < RDMASTAT_NUM_CAUSES; i++)
			has[i] -= has[i] < had[i] ? 0 : had[i];
		owner->usage.mishaps = NULL;
	}
	record_index_free(old);
	failures_give_to_owners(sample);
}

void failures_count_peers(struct endpoints *peers, const struct record *failures)
{
	for_each(const struct record, failure, failures) {
		if (failure->connection->peer)
			endpoints_add(peers, failure->connection->peer, record_owner_name(failure),
				      NULL);
		else
			peers->peerless++;
	}
	endpoints_rank(peers);
}

static void add_count(struct obstack *arena, struct problem **list, const char *what,
		      uint64_t count)
{
	if (count)
		problem_add(arena, list, arena_printf(arena, "%s: %ju", what, count));
}

static bool is_stale(const struct device *device)
{
	for_each(const struct family, family, device->families)
		if (family_is_stale(family))
			return true;
	return false;
}

/* Why a device may have had failures that are not listed. */
struct problem *failures_caveats_of(struct obstack *arena, const struct device *device)
{
	struct problem *list = NULL;

	if (device->watch == RDMASTAT_WATCH_NONE)
		problem_add(arena, &list, "it does not tell when a QP fails");
	if (device->watch == RDMASTAT_WATCH_COUNTERS && is_stale(device))
		problem_add(arena, &list,
			    "its counters are stale, so a running QP's failure may be unseen");
	add_count(arena, &list, "QPs that are still to be asked about", device->pending);
	add_count(arena, &list, "QPs that ended while firmware would not answer",
		  device->unchecked);
	add_count(arena, &list, "records of failures that were dropped", device->dropped);
	return list;
}

struct problem *failures_caveats(struct sample *sample)
{
	struct obstack *arena = &sample->arena;
	struct problem *list = NULL;

	for_each(const struct device, device, sample->devices)
		for_each(const struct problem, caveat, failures_caveats_of(arena, device))
			problem_add(arena, &list,
				    arena_printf(arena, "%s: %s", device->ifname, caveat->text));
	return list;
}

const char *mishap_describe(struct obstack *arena, const struct mishap *mishap)
{
	const struct connection *example = mishap->example;

	return arena_printf(arena, "%u QP%s%s%s failed: %s%s", mishap->count,
			    text_plural(mishap->count), example->peer ? " to " : "",
			    example->peer ?: "", cause_of(example->cause)->info.name,
			    cause_of(example->cause)->info.group ? "" : " cause");
}
