// SPDX-License-Identifier: GPL-2.0
/*
 * While a port has software sets, one more counts the QPs that are in none, as hardware's
 * default set does. The port's own counters are read at other moments than the sets, so
 * taking those away would leave the host with whatever was counted in between.
 */
#include "set_default.h"

static void read_port_unlocks(struct rdmastat_port *port)
{
	ktime_t now = ktime_get();
	struct rdmastat_refresh refresh = { .asked_at = now, .since = now };

	do {
		rdmastat_port_add_queries(port, 0, port->layout->num, &refresh);
	} while (rdmastat_refresh_wait_unlocks(&refresh, &port->base->scheduler));
}

/* The port is read first, so that nothing is counted twice. */
static void start_counting(struct rdmastat_port_sets *of_port, void *state)
{
	struct rdmastat_port *port = of_port->port;
	unsigned int i;

	mutex_lock(&port->base->lock);
	read_port_unlocks(port);
	for (i = 0; i < port->layout->num; i++)
		of_port->shares[i].counted = max(of_port->shares[i].counted,
						 rdmastat_totals_get(&port->totals, i));
	WRITE_ONCE(of_port->default_set.generation, of_port->default_set.generation + 1);
	rcu_assign_pointer(of_port->default_set.state, state);
	mutex_unlock(&port->base->lock);
}

static int create(struct rdmastat_sets *sets, struct rdmastat_port_sets *of_port)
{
	struct rdmastat_totals *totals = &of_port->default_set.totals;
	void *state = ERR_PTR(-ENOMEM);

	if (!rdmastat_totals_init(totals, of_port->layout))
		state = sets->ops->create(sets->base->provider.attachment.priv);
	if (IS_ERR(state)) {
		rdmastat_totals_destroy(totals);
		return PTR_ERR(state);
	}

	start_counting(of_port, state);
	return 0;
}

/* Each software set of @port holds one reference, and so keeps the provider. */
int rdmastat_default_set_get(struct rdmastat_sets *sets, u32 port)
{
	struct rdmastat_default_set *set = &sets->ports[port].default_set;
	int err;

	mutex_lock(&set->lock);
	err = set->users ? 0 : create(sets, &sets->ports[port]);
	set->users += !err;
	mutex_unlock(&set->lock);
	return err;
}

static void read_one(struct rdmastat_sets *sets, u32 port, void *state)
{
	struct rdmastat_port_sets *of_port = &sets->ports[port];
	struct rdmastat_totals *totals = &of_port->default_set.totals;
	struct rdmastat_reading reading = { .last_at = KTIME_MIN };
	u64 values[RDMASTAT_MAX_COUNTERS] = {};
	int filled;

	lockdep_assert_held(&of_port->default_set.lock);

	filled = sets->ops->query(sets->base->provider.attachment.priv, 0, state, values);
	if (filled < 0)
		return;

	mutex_lock(&sets->base->lock);
	rdmastat_sets_count(sets, port, totals, -1);
	rdmastat_totals_store_family(totals, of_port->layout, sets->ops->family, values, filled,
				     &reading);
	rdmastat_sets_count(sets, port, totals, 1);
	mutex_unlock(&sets->base->lock);
}

void rdmastat_default_set_put(struct rdmastat_sets *sets, u32 port)
{
	struct rdmastat_default_set *set = &sets->ports[port].default_set;
	void *state;

	mutex_lock(&set->lock);
	if (!--set->users) {
		state = rcu_replace_pointer(set->state, NULL, lockdep_is_held(&set->lock));
		synchronize_rcu();
		read_one(sets, port, state);
		sets->ops->destroy(sets->base->provider.attachment.priv, state);
		rdmastat_totals_destroy(&set->totals);
	}
	mutex_unlock(&set->lock);
}

/* This asks no firmware. */
void rdmastat_default_sets_read(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;

	rdmastat_for_each_port_sets(of_port, sets) {
		struct rdmastat_default_set *set = &of_port->default_set;

		mutex_lock(&set->lock);
		if (set->users)
			read_one(sets, of_port->port->num,
				 rcu_dereference_protected(set->state, set->users));
		mutex_unlock(&set->lock);
	}
}
