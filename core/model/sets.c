// SPDX-License-Identifier: GPL-2.0
/* The sets of a device as a whole: which kind it has, and who reads them. */
#include <linux/slab.h>

#include "../ib/restrack.h"
#include "../ib/table.h"
#include "hold.h"
#include "room.h"
#include "set_hw.h"
#include "set_sw.h"
#include "sets.h"

static bool may_bind(struct rdmastat_base *base)
{
	if (!rdmastat_table_installed()) {
		rdmastat_fault(base, RDMASTAT_FAULT_NO_TABLE);
		return false;
	}
	if (rdmastat_restrack_usable(base->ibdev))
		return true;

	pr_warn_once("rdmastat: ib_core's list of QPs is not laid out as expected, so binding stays with ib_core\n");
	rdmastat_fault(base, RDMASTAT_FAULT_NO_BINDING);
	return false;
}

static int choose_backend(struct rdmastat_sets *sets, struct rdmastat_port *ports)
{
	struct rdmastat_base *base = sets->base;
	int ret;

	sets->left_to_stock = !may_bind(base);
	if (sets->left_to_stock || !rdmastat_is_port(base, 1) ||
	    !rdmastat_stock_port_has_sets(&ports[1].stock))
		return 0;

	ret = rdmastat_hw_sets_probe(&ports[1].stock);
	if (ret < 0)
		return ret;

	if (ret) {
		sets->backend = &rdmastat_hw_sets;
	} else {
		dev_info(&base->ibdev->dev, "rdmastat: the driver's sets are not parts of the port, so binding stays with ib_core\n");
		sets->left_to_stock = true;
	}
	return 0;
}

/* On failure too, the caller calls rdmastat_sets_destroy(). */
int rdmastat_sets_init(struct rdmastat_sets *sets, struct rdmastat_usages *usages,
		       struct rdmastat_port *ports)
{
	struct rdmastat_port_sets *of_port;

	sets->base = usages->base;
	sets->usages = usages;
	sets->round = 1;
	INIT_LIST_HEAD(&sets->retained);
	ida_init(&sets->ids);
	sets->ports = kcalloc(sets->base->num_ports, sizeof(*sets->ports), GFP_KERNEL);
	if (!sets->ports)
		return -ENOMEM;

	rdmastat_for_each_port_sets(of_port, sets) {
		of_port->port = &ports[of_port - sets->ports];
		INIT_LIST_HEAD(&of_port->list);
		mutex_init(&of_port->default_set.lock);
		of_port->history = kcalloc(of_port->port->layout->capacity, sizeof(u64),
					   GFP_KERNEL);
		of_port->shares = kcalloc(of_port->port->layout->capacity,
					  sizeof(*of_port->shares), GFP_KERNEL);
		if (!of_port->history || !of_port->shares)
			return -ENOMEM;
	}
	return choose_backend(sets, ports);
}

void rdmastat_sets_destroy(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;

	if (!sets->ports)
		return;

	rdmastat_for_each_port_sets(of_port, sets) {
		kfree(of_port->history);
		kfree(of_port->shares);
		rdmastat_layout_free(of_port->layout);
	}
	kfree(sets->ports);
	ida_destroy(&sets->ids);
}

/* A last query may have failed or found the scheduler paused, and the reserve may change. */
void rdmastat_sets_retry(struct rdmastat_sets *sets)
{
	unsigned int room = rdmastat_room_for(RDMASTAT_NEED_NETNS, rdmastat_sets_max(sets));
	struct rdmastat_port_sets *of_port;
	struct rdmastat_set *set;

	if (room > sets->last_room || (sets->retry_at && time_after(jiffies, sets->retry_at)))
		rdmastat_sets_next_round(sets);
	sets->last_room = room;
	if (!sets->usages->uncounted_qps)
		sets->retry_after = 0;

	rdmastat_for_each_port_sets(of_port, sets)
		list_for_each_entry(set, &of_port->list, port_node)
			if (!set->users)
				rdmastat_query_start(&set->query);
}

static void forget_layouts(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;

	rdmastat_for_each_port_sets(of_port, sets) {
		if (of_port->layout)
			rdmastat_layout_remove_families(of_port->layout);
		if (!rdmastat_sets_in_hardware(sets))
			of_port->layout_exact = false;
	}
}

/* Software sets get a new layout with each provider, and owners keep their totals by name. */
static int describe(struct rdmastat_sets *sets, u32 port,
		    const struct rdmastat_set_backend *backend,
		    const struct rdmastat_family *family)
{
	struct rdmastat_port_sets *of_port = &sets->ports[port];
	struct rdmastat_layout *layout = backend->hardware ? of_port->layout : NULL;
	int err = backend->describe(&layout, of_port->port, family);

	if (err)
		return err;

	if (of_port->layout && of_port->layout != layout) {
		rdmastat_usages_translate(sets->usages, port, of_port->layout, layout);
		rdmastat_layout_free(of_port->layout);
	}
	of_port->layout = layout;
	of_port->layout_exact = true;
	return 0;
}

void rdmastat_sets_add_provider(struct rdmastat_sets *sets)
{
	const struct rdmastat_set_backend *backend = sets->backend ?: &rdmastat_sw_sets;
	const struct rdmastat_set_ops *ops = sets->base->provider.ops->sets;
	u32 i;

	lockdep_assert_held_write(&sets->base->provider.rwsem);

	if (!ops || sets->left_to_stock || backend->hardware != !ops->create)
		return;

	for (i = 1; i < sets->base->num_ports; i++) {
		if (describe(sets, i, backend, ops->family)) {
			atomic_or(RDMASTAT_FAULT_NO_MEMORY, &sets->base->provider.faults);
			forget_layouts(sets);
			return;
		}
	}
	WRITE_ONCE(sets->ops, ops);
	WRITE_ONCE(sets->backend, backend);
}

/* The scheduler is paused. */
static void read_last_unlocks(struct rdmastat_set *set)
{
	struct rdmastat_base *base = set->sets->base;

	mutex_unlock(&base->lock);
	if (rdmastat_set_read_provider(set))
		rdmastat_fault(base, RDMASTAT_FAULT_COUNTS_LOST);
	mutex_lock(&base->lock);
}

static void release_software_sets_unlocks(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;
	struct rdmastat_set *set;

	rdmastat_holds_drop(sets, NULL);

	/* The packet path may still have their state. */
	mutex_unlock(&sets->base->lock);
	synchronize_rcu();
	mutex_lock(&sets->base->lock);

	rdmastat_for_each_port_sets(of_port, sets) {
		while (!list_empty(&of_port->list)) {
			set = list_first_entry(&of_port->list, struct rdmastat_set, port_node);
			read_last_unlocks(set);
			rdmastat_set_release_unlocks(set);
		}
	}
	WRITE_ONCE(sets->backend, NULL);
}

/* Hardware sets stay, and are read through the driver. No QP is in a software set. */
void rdmastat_sets_remove_provider_unlocks(struct rdmastat_sets *sets)
{
	lockdep_assert_held_write(&sets->base->provider.rwsem);

	if (sets->backend == &rdmastat_sw_sets)
		release_software_sets_unlocks(sets);
	forget_layouts(sets);
	WRITE_ONCE(sets->ops, NULL);
}
