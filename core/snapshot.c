// SPDX-License-Identifier: GPL-2.0
/*
 * What readers see: refresh the sources that are older than the lifespan, then
 * add them up. Callers hold dev->provider_rwsem.
 */
#include "snapshot.h"
#include "stats.h"

/* What a reader of @port needs, who came at @asked. */
struct rdmastat_demand rdmastat_snapshot_demand(struct rdmastat_port *port, ktime_t asked)
{
	unsigned long lifespan = READ_ONCE(*rdmastat_port_lifespan(port));

	lockdep_assert_held(&port->dev->provider_rwsem);
	lockdep_assert_held(&port->dev->lock);

	if (lifespan != port->seen_lifespan) {
		port->seen_lifespan = lifespan;
		port->changed = max(port->changed, asked);
	}
	return (struct rdmastat_demand){
		.asked = asked,
		.since = max_t(ktime_t, asked - jiffies_to_nsecs(lifespan), port->changed),
	};
}

/* Whether the port's counter @index is split between the default set and others. */
static bool partitioned(const struct rdmastat_port *port, unsigned int index)
{
	const struct rdmastat_layout *sets = port->set_layout;

	return port->dev->sets_kind == RDMASTAT_SETS_HARDWARE && sets &&
	       index < min(sets->num, port->layout->num_driver) &&
	       !sets->slots[index].absent;
}

static void demand_counters(struct rdmastat_port *port, unsigned int first,
			    unsigned int end, struct rdmastat_demand *demand)
{
	struct rdmastat_set *set;
	bool need_sets = false;
	unsigned int i, s;

	for (i = first; i < end; i++) {
		if (!rdmastat_port_enabled(port, i))
			continue;

		need_sets |= partitioned(port, i);
		for (s = 0; s < port->num_sources; s++)
			if (port->sources[s].family == port->layout->slots[i].family)
				rdmastat_source_demand(port->dev,
						       &port->sources[s].source,
						       demand);
	}
	if (need_sets)
		list_for_each_entry(set, &port->sets, port_node)
			rdmastat_set_demand(set, demand);
}

static void refresh_counters(struct rdmastat_port *port, unsigned int first,
			     unsigned int end)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(port, ktime_get());

	do {
		demand_counters(port, first, end, &demand);
	} while (rdmastat_queue_wait(port->dev, &demand));
}

/* Add what @set has of a counter to *@sum. Returns false if that is unknown. */
static bool add_set(const struct rdmastat_set *set, unsigned int index, u64 *sum)
{
	*sum += rdmastat_tally_total(&set->tally, index);
	return !set->unread;
}

/* Returns whether every part of *@sum has been read. */
static bool sum_port(const struct rdmastat_port *port, unsigned int index,
		     u64 *sum)
{
	bool known = test_bit(index, port->tally.known);
	const struct rdmastat_set *set;

	*sum = rdmastat_tally_total(&port->tally, index);
	if (!partitioned(port, index))
		return known;

	*sum += port->history[index];
	list_for_each_entry(set, &port->sets, port_node)
		known &= add_set(set, index, sum);
	return known;
}

/* For sysfs. It lacks the history in ib_core's books, which ib_core adds. */
u64 rdmastat_snapshot_counter(struct rdmastat_port *port, unsigned int index)
{
	u64 sum;

	mutex_lock(&port->dev->lock);
	refresh_counters(port, index, index + 1);
	sum_port(port, index, &sum);
	mutex_unlock(&port->dev->lock);
	return sum;
}

/* The same for all of the driver's counters. Returns how many have a value. */
int rdmastat_snapshot_counters(struct rdmastat_port *port, struct rdma_hw_stats *stats)
{
	int i, filled = 0;

	mutex_lock(&port->dev->lock);
	refresh_counters(port, 0, stats->num_counters);
	for (i = 0; i < stats->num_counters; i++)
		if (sum_port(port, i, &stats->value[i]) && rdmastat_port_enabled(port, i))
			filled = i + 1;
	mutex_unlock(&port->dev->lock);
	return filled;
}

/* A port's totals. In a snapshot, all that has no value to show is disabled. */
struct rdma_hw_stats *rdmastat_snapshot_port(struct rdmastat_port *port)
{
	const struct rdmastat_layout *layout = port->layout;
	struct rdma_hw_stats *stats;
	unsigned int i;

	stats = rdmastat_stats_alloc(layout->descs, layout->num);
	if (!stats)
		return NULL;

	mutex_lock(&port->dev->lock);
	refresh_counters(port, 0, layout->num);
	for (i = 0; i < layout->num; i++) {
		if (rdmastat_port_enabled(port, i) && sum_port(port, i, &stats->value[i]))
			stats->value[i] += rdmastat_books_history(port, i);
		else
			__set_bit(i, stats->is_disabled);
	}
	mutex_unlock(&port->dev->lock);
	return stats;
}

/* The caller has a reference on @set. */
void rdmastat_snapshot_refresh_set(struct rdmastat_set *set)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(set->key.port, ktime_get());

	do {
		rdmastat_set_demand(set, &demand);
	} while (rdmastat_queue_wait(rdmastat_set_dev(set), &demand));
}

static void demand_visible(struct rdmastat_port *port, const struct net *net,
			   struct rdmastat_demand *demand)
{
	struct rdmastat_account *account = rdmastat_account_find(port->dev, net);
	struct rdmastat_set *set;

	if (rdmastat_sees_everything(port->dev, net))
		list_for_each_entry(set, &port->sets, port_node)
			rdmastat_set_demand(set, demand);
	else if (account)
		list_for_each_entry(set, &account->shares[port->num].sets, share_node)
			rdmastat_set_demand(set, demand);
}

/* Refresh the sets that @net may see, for a reader who came at @asked. */
void rdmastat_snapshot_refresh_visible(struct rdmastat_port *port,
				       const struct net *net, ktime_t asked)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(port, asked);

	do {
		demand_visible(port, net, &demand);
	} while (rdmastat_queue_wait(port->dev, &demand));
}

/* A set's totals, as last refreshed. As in ib_core, port-wide counters are 0. */
struct rdma_hw_stats *rdmastat_snapshot_set(const struct rdmastat_set *set)
{
	const struct rdmastat_layout *layout = set->key.port->set_layout;
	struct rdma_hw_stats *stats = rdmastat_stats_alloc(layout->descs, layout->num);
	unsigned int i;

	for (i = 0; stats && i < layout->num; i++)
		if (test_bit(i, set->tally.stats->is_disabled) ||
		    !add_set(set, i, &stats->value[i]))
			__set_bit(i, stats->is_disabled);
	return stats;
}

/* Returns whether *@sum may be shown as the namespace's count. */
static bool sum_share(const struct rdmastat_port *port,
		      const struct rdmastat_share *share, unsigned int index,
		      u64 *sum)
{
	const struct rdmastat_set *set;
	bool known = true;

	if (!share)
		return !port->dev->blind;

	*sum = share->history ? share->history[index] : 0;
	list_for_each_entry(set, &share->sets, share_node)
		known &= add_set(set, index, sum);

	/* After a miss the total is a lower bound, and a zero says nothing. */
	if (!*sum && (share->missed_binds || port->dev->blind))
		return false;
	return known && !share->uncounted_qps;
}

/*
 * A namespace's totals, as last refreshed. @account is NULL if it has never used
 * the device. Optional counters are left out, since not every set counts them.
 */
struct rdma_hw_stats *
rdmastat_snapshot_account(struct rdmastat_port *port,
			  const struct rdmastat_account *account)
{
	const struct rdmastat_share *share = account ? &account->shares[port->num] : NULL;
	const struct rdmastat_layout *layout = port->set_layout;
	struct rdma_hw_stats *stats;
	unsigned int i;

	lockdep_assert_held(&port->dev->lock);

	if (!port->set_layout_exact)
		return rdmastat_stats_alloc(NULL, 0);

	stats = rdmastat_stats_alloc(layout->descs, layout->num);
	for (i = 0; stats && i < layout->num; i++)
		if (layout->slots[i].absent || rdmastat_layout_optional(layout, i) ||
		    !sum_share(port, share, i, &stats->value[i]))
			__set_bit(i, stats->is_disabled);
	return stats;
}
