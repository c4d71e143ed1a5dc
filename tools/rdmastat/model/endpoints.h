/* SPDX-License-Identifier: GPL-2.0 */
/* What failures have in common. */
#ifndef _RDMASTAT_MODEL_ENDPOINTS_H
#define _RDMASTAT_MODEL_ENDPOINTS_H

#include "util/memory.h"

/* One end of connections that have failed. */
struct endpoint {
	const char *address;
	/* The node that has it, if a failure was reported from there. */
	const char *node;
	/* Of QPs, of their owners, and of the endpoints at their other ends. */
	unsigned int connections, jobs, others;
	UT_hash_handle hh;
};

/* All is in @arena, and the texts are copied. */
struct endpoints {
	struct obstack *arena;
	struct endpoint *by_address;
	struct pairing *pairings;
	/* Failures that name no peer. */
	unsigned int peerless;
};

#define for_each_endpoint(item, endpoints) \
	for (const struct endpoint *(item) = (endpoints)->by_address; item; item = (item)->hh.next)

struct endpoint *endpoints_add(struct endpoints *endpoints, const char *address, const char *job,
			       const char *other);
void endpoints_rank(struct endpoints *endpoints);
void endpoints_free(struct endpoints *endpoints);

#endif
