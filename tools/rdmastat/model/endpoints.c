// SPDX-License-Identifier: GPL-2.0
#include "model/endpoints.h"

/* An endpoint has been seen with a job, or with another endpoint. */
struct pairing {
	UT_hash_handle hh;
};

static bool is_new(struct endpoints *endpoints, const struct endpoint *endpoint, char kind,
		   const char *name)
{
	char *key = arena_printf(endpoints->arena, "%p%c%s", endpoint, kind, name);
	struct pairing *pairing;

	HASH_FIND_STR(endpoints->pairings, key, pairing);
	if (pairing) {
		obstack_free(endpoints->arena, key);
		return false;
	}

	pairing = arena_new(endpoints->arena, struct pairing);
	HASH_ADD_KEYPTR(hh, endpoints->pairings, key, strlen(key), pairing);
	return true;
}

/* A connection of @job between @address and @other, which may be NULL, has failed. */
struct endpoint *endpoints_add(struct endpoints *endpoints, const char *address, const char *job,
			       const char *other)
{
	struct endpoint *endpoint;

	HASH_FIND_STR(endpoints->by_address, address, endpoint);
	if (!endpoint) {
		endpoint = arena_new(endpoints->arena, struct endpoint);
		endpoint->address = arena_printf(endpoints->arena, "%s", address);
		HASH_ADD_KEYPTR(hh, endpoints->by_address, endpoint->address, strlen(address),
				endpoint);
	}
	endpoint->connections++;
	endpoint->jobs += is_new(endpoints, endpoint, 'j', job);
	endpoint->others += other && is_new(endpoints, endpoint, 'e', other);
	return endpoint;
}

/* One that many others cannot reach is a better suspect than one with many QPs. */
static int worst_first(const struct endpoint *a, const struct endpoint *b)
{
	return compare(b->others, a->others) ?: compare(b->connections, a->connections) ?:
	       strverscmp(a->address, b->address);
}

void endpoints_rank(struct endpoints *endpoints)
{
	HASH_SORT(endpoints->by_address, worst_first);
}

void endpoints_free(struct endpoints *endpoints)
{
	HASH_CLEAR(hh, endpoints->pairings);
	HASH_CLEAR(hh, endpoints->by_address);
}
