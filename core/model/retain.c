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

	list_for_each_entry_safe(set, next, &retention->sets, retained_node) {
		list_del_init(&set->retained_node);
		if (set->released)
			rdmastat_set_free(set);
	}
}

void rdmastat_retain(struct rdmastat_retention *retention, struct rdmastat_set *set)
{
	if (set && list_empty(&set->retained_node))
		list_add(&set->retained_node, &retention->sets);
}

/* The retained counter whose lock the current task holds, if any. */
struct rdma_counter *rdmastat_retained_by_current(struct rdmastat_retention *retention)
{
	struct rdmastat_set *set;

	list_for_each_entry(set, &retention->sets, retained_node)
		if (compat_mutex_owner(&set->counter->lock) == current)
			return set->counter;
	return NULL;
}
