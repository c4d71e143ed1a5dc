// SPDX-License-Identifier: GPL-2.0
/* What each total is made of, and whether it may be shown. */
#include "sum.h"

/* Whether the port's counter @index is split between the default set and others. */
static bool partitioned(const struct rdmastat_sets *sets, u32 port, unsigned int index)
{
	const struct rdmastat_layout *layout = sets->ports[port].layout;

	return rdmastat_sets_in_hardware(sets) && layout &&
	       index < min(layout->num, sets->ports[port].port->layout->num_driver) &&
	       !layout->slots[index].absent;
}

/* Refresh all the parts of the port's counters from @first up to @end. Returns if it waited. */
bool rdmastat_sum_refresh_unlocks(const struct rdmastat_view *view, u32 port, unsigned int first,
				  unsigned int end)
{
	struct rdmastat_port_sets *of_port = &view->sets->ports[port];
	struct rdmastat_refresh refresh = rdmastat_port_refresh(of_port->port, view);
	struct rdmastat_set *set;
	unsigned long queries;
	bool waited;
	unsigned int i;

	for (waited = false;; waited = true) {
		queries = rdmastat_port_queries_of(of_port->port, first, end);
		for_each_set_bit(i, &queries, of_port->port->num_queries)
			rdmastat_refresh_add(&refresh, &of_port->port->queries[i].query);

		for (i = first; i < end; i++) {
			if (!rdmastat_port_enabled(of_port->port, i) ||
			    !partitioned(view->sets, port, i))
				continue;
			list_for_each_entry(set, &of_port->list, port_node)
				rdmastat_set_refresh(set, &refresh);
			break;
		}
		if (!rdmastat_refresh_wait_unlocks(&refresh, &view->sets->base->scheduler))
			return waited;
	}
}

/* Add what @set has of a counter to *@sum. Returns false if that is unknown. */
static bool add_set(const struct rdmastat_set *set, unsigned int index, u64 *sum)
{
	*sum += rdmastat_totals_get(&set->totals, index);
	return !set->unread;
}

/* All but ib_core's own history. Returns whether every part of *@sum has been read. */
bool rdmastat_sum_port(const struct rdmastat_sets *sets, u32 port, unsigned int index, u64 *sum)
{
	const struct rdmastat_port_sets *of_port = &sets->ports[port];
	bool known = test_bit(index, of_port->port->totals.known);
	const struct rdmastat_set *set;

	lockdep_assert_held(&sets->base->lock);

	*sum = rdmastat_totals_get(&of_port->port->totals, index);
	if (!partitioned(sets, port, index))
		return known;

	*sum += of_port->history[index];
	list_for_each_entry(set, &of_port->list, port_node)
		known &= add_set(set, index, sum);
	return known;
}

/* A new set is known to be zero, but only until we ask and get no answer. */
static bool never_answered(const struct rdmastat_set *set)
{
	const struct rdmastat_query *query = &set->query;

	return query->succeeded_at == KTIME_MIN && (query->busy || query->failures);
}

/* As in ib_core, port-wide counters are 0. Returns whether *@sum may be shown. */
bool rdmastat_sum_set(const struct rdmastat_set *set, unsigned int index, u64 *sum)
{
	*sum = 0;
	return add_set(set, index, sum) && !never_answered(set) &&
	       !test_bit(index, set->totals.stats->is_disabled);
}

/* @usage is NULL if the owner has never used the device. Returns whether *@sum may be shown. */
bool rdmastat_sum_usage(const struct rdmastat_sets *sets, const struct rdmastat_port_usage *usage,
			unsigned int index, u64 *sum)
{
	bool known = true, partial = sets->usages->owner_unknown;
	const struct rdmastat_set *set;

	lockdep_assert_held(&sets->base->lock);

	*sum = usage && usage->history ? usage->history[index] : 0;
	if (!usage)
		return !partial;

	partial |= usage->missed_binds > 0;
	list_for_each_entry(set, &usage->sets, usage_node) {
		known &= add_set(set, index, sum);
		partial |= never_answered(set) && !usage->has_been_read;
	}

	/* The total is then a lower bound, and a zero says nothing. */
	if (!*sum && partial)
		return false;
	return known && !usage->uncounted_qps;
}
