// SPDX-License-Identifier: GPL-2.0
/*
 * Sets whose counters ib_core may be using without a reference: see pin.c. Only
 * their memory is retained. They are released as usual, firmware's set included.
 */
#include <compat/mutex.h>

#include "retain.h"

struct rdmastat_retention *rdmastat_retention_get(struct rdmastat_retention *retention)
{
	retention->users++;
	return retention;
}

void rdmastat_retention_put(struct rdmastat_retention *retention)
{
	struct rdmastat_set *set, *next;

	if (!retention || --retention->users)
		return;

	list_for_each_entry_safe(set, next, &retention->sets->retained, retained_node) {
		set->retained_by &= ~retention->bit;
		if (set->retained_by)
			continue;

		list_del(&set->retained_node);
		if (set->released)
			rdmastat_set_free(set);
	}
}

void rdmastat_retain(struct rdmastat_retention *retention, struct rdmastat_set *set)
{
	if (!set)
		return;

	if (!set->retained_by)
		list_add(&set->retained_node, &retention->sets->retained);
	set->retained_by |= retention->bit;
}

/* The retained counter whose lock the current task holds, if any. */
struct rdma_counter *rdmastat_retained_by_current(struct rdmastat_sets *sets)
{
	struct rdmastat_set *set;

	list_for_each_entry(set, &sets->retained, retained_node)
		if (compat_mutex_owner(&set->counter->lock) == current)
			return set->counter;
	return NULL;
}
