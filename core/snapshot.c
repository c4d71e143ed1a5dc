// SPDX-License-Identifier: GPL-2.0
/*
 * What readers see: refresh the sources that are older than the lifespan, then
 * add them up. Callers hold dev->provider_rwsem.
 */
#include "snapshot.h"
#include "stats.h"

/* What @reader needs of @port. */
struct rdmastat_demand rdmastat_snapshot_demand(struct rdmastat_port *port,
						struct rdmastat_reader reader)
{
	unsigned long lifespan = READ_ONCE(*rdmastat_port_lifespan(port));
	ktime_t asked = reader.asked;
	ktime_t since = reader.as_of - jiffies_to_nsecs(lifespan);

	lockdep_assert_held(&port->dev->provider_rwsem);
	lockdep_assert_held(&port->dev->lock);

	if (lifespan != port->seen_lifespan) {
		port->seen_lifespan = lifespan;
		port->changed = max(port->changed, asked);
	}
	return (struct rdmastat_demand){
		.asked = asked,
		.since = max(since, port->changed),
		.no_wait = reader.no_wait,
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
	unsigned long sources = rdmastat_port_sources_of(port, first, end);
	struct rdmastat_set *set;
	bool need_sets = false;
	unsigned int i;

	for_each_set_bit(i, &sources, port->num_sources)
		rdmastat_source_demand(port->dev, &port->sources[i].source, demand);

	for (i = first; !need_sets && i < end; i++)
		need_sets = rdmastat_port_enabled(port, i) && partitioned(port, i);
	if (need_sets)
		list_for_each_entry(set, &port->sets, port_node)
			rdmastat_set_demand(set, demand);
}

static void refresh_counters(struct rdmastat_port *port, unsigned int first,
			     unsigned int end, struct rdmastat_reader reader)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(port, reader);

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
	refresh_counters(port, index, index + 1, rdmastat_reader_now());
	sum_port(port, index, &sum);
	mutex_unlock(&port->dev->lock);
	return sum;
}

/* The same for all of the driver's counters. Returns how many have a value. */
int rdmastat_snapshot_counters(struct rdmastat_port *port, struct rdma_hw_stats *stats)
{
	int i, filled = 0;

	mutex_lock(&port->dev->lock);
	refresh_counters(port, 0, stats->num_counters, rdmastat_reader_now());
	for (i = 0; i < stats->num_counters; i++)
		if (sum_port(port, i, &stats->value[i]) && rdmastat_port_enabled(port, i))
			filled = i + 1;
	mutex_unlock(&port->dev->lock);
	return filled;
}

static struct rdma_hw_stats *snapshot_whole(struct rdmastat_port *port)
{
	const struct rdmastat_layout *layout = port->layout;
	struct rdma_hw_stats *stats;
	unsigned int i;

	stats = rdmastat_stats_alloc(layout->descs, layout->num);
	if (!stats)
		return NULL;

	for (i = 0; i < layout->num; i++) {
		if (rdmastat_port_enabled(port, i) && sum_port(port, i, &stats->value[i]))
			stats->value[i] += rdmastat_books_history(port, i);
		else
			__set_bit(i, stats->is_disabled);
	}
	return stats;
}

void rdmastat_snapshot_refresh_port(struct rdmastat_port *port, const struct net *net,
				    struct rdmastat_reader reader)
{
	if (rdmastat_sees_everything(port->dev, net))
		refresh_counters(port, 0, port->layout->num, reader);
	else
		rdmastat_snapshot_refresh_visible(port, net, reader);
}

/* A port's totals as @net may see them. All that has no value to show is disabled. */
struct rdma_hw_stats *rdmastat_snapshot_port(struct rdmastat_port *port, const struct net *net,
					     struct rdmastat_reader reader)
{
	rdmastat_snapshot_refresh_port(port, net, reader);
	if (rdmastat_sees_everything(port->dev, net))
		return snapshot_whole(port);
	return rdmastat_snapshot_account(port, rdmastat_account_find(port->dev, net));
}

/* The caller has a reference on @set. */
void rdmastat_snapshot_refresh_set(struct rdmastat_set *set)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(set->key.port,
								 rdmastat_reader_now());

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

/* Refresh the sets that @net may see. */
void rdmastat_snapshot_refresh_visible(struct rdmastat_port *port,
				       const struct net *net, struct rdmastat_reader reader)
{
	struct rdmastat_demand demand = rdmastat_snapshot_demand(port, reader);

	do {
		demand_visible(port, net, &demand);
	} while (rdmastat_queue_wait(port->dev, &demand));
}

/* A new set is known to be zero, but only until we ask and get no answer. */
static bool never_answered(const struct rdmastat_set *set)
{
	const struct rdmastat_source *source = &set->source;

	return source->succeeded == KTIME_MIN && (source->busy || source->failures);
}

/* A set's totals, as last refreshed. As in ib_core, port-wide counters are 0. */
struct rdma_hw_stats *rdmastat_snapshot_set(const struct rdmastat_set *set)
{
	const struct rdmastat_layout *layout = set->key.port->set_layout;
	struct rdma_hw_stats *stats = rdmastat_stats_alloc(layout->descs, layout->num);
	unsigned int i;

	for (i = 0; stats && i < layout->num; i++)
		if (test_bit(i, set->tally.stats->is_disabled) || never_answered(set) ||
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
	bool known = true, partial;

	if (!share)
		return !port->dev->blind;

	*sum = share->history ? share->history[index] : 0;
	partial = share->missed_binds || port->dev->blind;
	list_for_each_entry(set, &share->sets, share_node) {
		known &= add_set(set, index, sum);
		partial |= never_answered(set) && !share->has_been_read;
	}

	/* The total is then a lower bound, and a zero says nothing. */
	if (!*sum && partial)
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
