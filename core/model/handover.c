// SPDX-License-Identifier: GPL-2.0
/* Taking a device's ports from ib_core, and giving them back with all that we know. */
#include "handover.h"
#include "hold.h"
#include "sum.h"

static void claim_port(struct rdmastat_port *port)
{
	unsigned int i;

	rdmastat_stock_port_lock(&port->stock);
	mutex_lock(&port->base->lock);
	if (port->stock.stats)
		rdmastat_totals_seed(&port->totals, port->stock.stats);
	for (i = 0; i < port->layout->num; i++)
		if (rdmastat_layout_optional(port->layout, i) && rdmastat_port_enabled(port, i))
			port->has_optional = true;
	rdmastat_stock_port_claim(&port->stock);
	mutex_unlock(&port->base->lock);
	rdmastat_stock_port_unlock(&port->stock);
}

void rdmastat_handover_claim(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;

	rdmastat_for_each_port_sets(of_port, sets) {
		claim_port(of_port->port);
		if (of_port->port->num && !sets->left_to_stock)
			of_port->auto_mode = rdmastat_stock_port_claim_mode(&of_port->port->stock);
	}
}

/* All of a total that the hardware no longer shows. */
static u64 only_we_know(const struct rdmastat_port_sets *of_port, unsigned int index)
{
	u64 sum = of_port->history[index] + of_port->port->totals.wrapped[index];
	const struct rdmastat_set *set;

	list_for_each_entry(set, &of_port->list, port_node)
		if (index < of_port->layout->num)
			sum += set->lost ? rdmastat_totals_get(&set->totals, index) :
					   set->totals.wrapped[index];
	return sum;
}

static void release_set(const struct rdmastat_set *set)
{
	const struct rdma_hw_stats *raw = set->totals.stats;

	rdmastat_ibcounter_leave_values(set->counter, raw->value,
					set->lost ? 0 : raw->num_counters);
	/* ib_core would put any owner's QPs of that type into it. */
	if (set->key.grouping.mode.mask == RDMA_COUNTER_MASK_QP_TYPE &&
	    set->key.usage != set->sets->usages->host)
		rdmastat_ibcounter_ungroup(set->counter);
	/* It may have got the id of a lost set that ib_core still listed. */
	if (set->published && !set->lost && !set->counter->res.valid)
		rdmastat_ibcounter_publish(set->counter);
}

static void note_last_totals(const struct rdmastat_sets *sets, struct rdmastat_port_sets *of_port)
{
	const struct rdmastat_port *port = of_port->port;
	unsigned int i;

	for (i = 0; i < port->layout->num_named; i++) {
		rdmastat_sum_port(sets, port->num, i, &of_port->shares[i].last);
		of_port->shares[i].last += rdmastat_stock_port_history(&port->stock, i);
	}
}

static void release_port(const struct rdmastat_sets *sets, struct rdmastat_port_sets *of_port)
{
	struct rdmastat_port *port = of_port->port;
	const struct rdmastat_set *set;
	bool has_kernel_set = false;
	unsigned int i;

	rdmastat_stock_port_lock(&port->stock);
	mutex_lock(&port->base->lock);
	note_last_totals(sets, of_port);
	for (i = 0; i < port->layout->num_driver; i++)
		if (rdmastat_stock_port_add_history(&port->stock, i, only_we_know(of_port, i)))
			port->totals.wrapped[i] = 0;
	/* ib_core has no history of the counters that a provider has added. */
	for (; i < port->layout->num_named; i++)
		port->totals.wrapped[i] += of_port->history[i];
	list_for_each_entry(set, &of_port->list, port_node) {
		release_set(set);
		has_kernel_set |= set->counter->res.valid && !set->counter->res.task;
	}
	rdmastat_stock_port_release(&port->stock, port->totals.stats->value);
	mutex_unlock(&port->base->lock);
	rdmastat_stock_port_unlock(&port->stock);

	/* Such a set has no process, and ib_core crashes when it matches by one. */
	if (has_kernel_set && (of_port->auto_mode.mask & RDMA_COUNTER_MASK_PID))
		dev_warn(&port->base->ibdev->dev, "rdmastat: port %u still has a kernel QP's set, so auto mode ends\n",
			 port->num);
	else
		rdmastat_stock_port_release_mode(&port->stock, of_port->auto_mode);
}

/* The scheduler must be paused, and the software sets gone. */
void rdmastat_handover_release(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;

	rdmastat_for_each_port_sets(of_port, sets)
		release_port(sets, of_port);
}

/* Leave the hardware sets to ib_core. Nobody else can reach the device any more. */
void rdmastat_handover_sets(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;
	struct rdmastat_set *set, *next;

	mutex_lock(&sets->base->lock);
	rdmastat_holds_drop(sets, NULL);
	mutex_unlock(&sets->base->lock);

	rdmastat_for_each_port_sets(of_port, sets) {
		list_for_each_entry_safe(set, next, &of_port->list, port_node) {
			rdmastat_set_credit_owner(set);
			list_del(&set->usage_node);
			if (set->published) {
				rdmastat_ibcounter_release(&of_port->port->stock, set->counter);
				set->counter = NULL;
			} else {
				sets->backend->destroy(set);
			}
			rdmastat_set_free(set);
		}
	}
}
