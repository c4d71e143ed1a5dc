/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_HOLD_H
#define _RDMASTAT_MODEL_HOLD_H

#include "set.h"

/**
 * struct rdmastat_hold - one of the users of a set
 * @context: Who. It is only compared.
 * @context_id: By which ib_core lists that, and so the next load finds it, or -1.
 * @set: The set.
 * @node: In sets->holds.
 */
struct rdmastat_hold {
	const struct ib_ucontext *context;
	s64 context_id;
	struct rdmastat_set *set;
	struct hlist_node node;
};

struct rdmastat_set *rdmastat_hold_reuse(struct rdmastat_sets *sets,
					 const struct rdmastat_set_key *key,
					 const struct ib_ucontext *context);

/* These are called with base->lock held. */
void rdmastat_hold(struct rdmastat_set *set, const struct ib_ucontext *context);
void rdmastat_holds_context_closed(struct rdmastat_sets *sets, const struct ib_ucontext *context);
void rdmastat_holds_drop(struct rdmastat_sets *sets, const struct rdmastat_set *set);

#endif
