// SPDX-License-Identifier: GPL-2.0
/* What each total is made of, and whether it may be shown. */
#include "sum.h"

/* Whether the port's counter @index is split between the default set and others. */
static bool partitioned(const struct rdmastat_sets *sets, u32 port, unsigned int index)
{
	return rdmastat_sets_in_hardware(sets) && rdmastat_sets_index(sets, port, index) >= 0;
}

/* Refresh all the parts of the port's counters from @first up to @end. Returns if it waited. */
bool rdmastat_sum_refresh_unlocks(const struct rdmastat_view *view, u32 port, unsigned int first,
				  unsigned int end)
{
	struct rdmastat_port_sets *of_port = &view->sets->ports[port];
	struct rdmastat_refresh refresh = rdmastat_port_refresh(of_port->port, view);
	struct rdmastat_set *set;
	bool waited;
	unsigned int i;

	for (waited = false;; waited = true) {
		rdmastat_port_add_queries(of_port->port, first, end, &refresh);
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

/* Refresh the sets of @port: all, or those of @owner, which may come or go meanwhile. */
void rdmastat_sum_refresh_sets_unlocks(struct rdmastat_sets *sets, u32 port,
				       struct rdmastat_refresh *refresh,
				       const struct rdmastat_owner *owner)
{
	struct rdmastat_usage *usage;
	struct rdmastat_set *set;

	do {
		usage = owner ? rdmastat_usage_of_owner(sets->usages, owner) : NULL;
		if (!owner)
			list_for_each_entry(set, &sets->ports[port].list, port_node)
				rdmastat_set_refresh(set, refresh);
		else if (usage)
			list_for_each_entry(set, &usage->ports[port].sets, usage_node)
				rdmastat_set_refresh(set, refresh);
	} while (rdmastat_refresh_wait_unlocks(refresh, &sets->base->scheduler));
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
	int of_sets = rdmastat_sets_index(sets, port, index);
	const struct rdmastat_set *set;

	lockdep_assert_held(&sets->base->lock);

	*sum = rdmastat_totals_get(&of_port->port->totals, index);
	if (!rdmastat_sets_in_hardware(sets) || of_sets < 0)
		return known;

	*sum += of_port->history[index];
	list_for_each_entry(set, &of_port->list, port_node)
		known &= add_set(set, of_sets, sum);
	return known;
}

/* What is left of @total, the port's counter @index, without all owners but the host. */
static u64 less_owners(const struct rdmastat_sets *sets, u32 port, unsigned int index, u64 total)
{
	int of_sets = rdmastat_sets_index(sets, port, index);
	u64 owned = sets->ports[port].shares[index].owned;
	const struct rdmastat_set *set;

	list_for_each_entry(set, &sets->ports[port].list, port_node)
		if (of_sets >= 0 && set->key.usage != sets->usages->host)
			add_set(set, of_sets, &owned);
	return total - min(total, owned);
}

/* The port's counter @index as the sum of its software sets. @total is the port's own. */
static u64 sum_of_sets(const struct rdmastat_port_sets *of_port, unsigned int index, int of_sets,
		       u64 total)
{
	u64 sum = of_port->shares[index].counted;
	const struct rdmastat_set *set;

	if (!rcu_access_pointer(of_port->default_set.state))
		return max(sum, total);

	list_for_each_entry(set, &of_port->list, port_node)
		add_set(set, of_sets, &sum);
	return sum;
}

/*
 * Sets are terms of the sum, so taking the same terms away leaves exactly the
 * default set and the host's. Returns whether *@sum may be shown.
 */
bool rdmastat_sum_host(const struct rdmastat_sets *sets, u32 port, unsigned int index, u64 *sum)
{
	const struct rdmastat_port_sets *of_port = &sets->ports[port];
	bool known = rdmastat_sum_port(sets, port, index, sum);
	int of_sets = rdmastat_sets_index(sets, port, index);

	*sum += rdmastat_stock_port_history(&of_port->port->stock, index);
	if (!rdmastat_sets_in_hardware(sets) && of_sets >= 0)
		*sum = sum_of_sets(of_port, index, of_sets, *sum);
	*sum = less_owners(sets, port, index, *sum);
	return known;
}

/* As in ib_core, port-wide counters are 0. Returns whether *@sum may be shown. */
bool rdmastat_sum_set(const struct rdmastat_set *set, unsigned int index, u64 *sum)
{
	*sum = rdmastat_totals_get(&set->totals, index);
	if (set->earlier)
		*sum -= min(*sum, set->earlier[index]);
	return !set->unread && !rdmastat_query_never_answered(&set->query) &&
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

	partial |= usage->missed_binds || usage->uncounted_qps;
	list_for_each_entry(set, &usage->sets, usage_node) {
		known &= add_set(set, index, sum);
		partial |= rdmastat_query_never_answered(&set->query) && !usage->has_been_read;
	}

	/* The total is then a lower bound, and a zero says nothing. */
	return known && (*sum || !partial);
}
