// SPDX-License-Identifier: GPL-2.0
/* Giving the sets that were kept back to their owners and their contexts. */
#include "../ib/keep.h"
#include "../ib/restrack.h"
#include "../model/hold.h"
#include "format.h"
#include "restore.h"

static void restore_counter(struct rdmastat_set *set, const struct nlattr *nest)
{
	struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	u64 earlier = rdmastat_get_number(nest, FIELD_EARLIER);
	struct rdmastat_layout *layout = of_port->layout;
	int i = rdmastat_find_name(layout->descs, layout->num_named,
				   rdmastat_get_text(nest, FIELD_NAME));

	if (i < 0 || rdmastat_layout_optional(layout, i))
		return;

	/* The unload has added what had wrapped to ib_core's history. */
	rdmastat_get_total(nest, &set->totals, i);
	rdmastat_stock_port_add_history(&of_port->port->stock, i, -set->totals.wrapped[i]);

	if (earlier && !set->earlier)
		set->earlier = kcalloc(layout->capacity, sizeof(u64), GFP_NOIO);
	if (set->earlier)
		set->earlier[i] = earlier;
	else if (earlier)
		rdmastat_fault(set->sets->base, RDMASTAT_FAULT_NO_MEMORY);
}

/* The set keeps its first user until rdmastat_restore_holds(). */
static void restore_set(struct rdmastat_device *dev, struct rdmastat_kept *kept)
{
	struct rdmastat_usage *usage = NULL;
	struct rdmastat_owner owner = {};
	const struct nlattr *nest;
	struct rdmastat_set *set;
	int rest;

	if (rdmastat_get_owner(&kept->record, &owner) &&
	    !rdmastat_same_owner(&owner, &dev->usages.host->owner))
		usage = rdmastat_usage_of_owner(&dev->usages, &owner);

	set = rdmastat_set_adopt(&dev->sets, usage ?: dev->usages.host, kept->counter);
	if (!set) {
		dev->usages.owner_unknown = true;
		rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_MEMORY);
		return;
	}

	kref_get(&kept->counter->kref);
	rdmastat_get_fields(&kept->record, rdmastat_set_fields, set);
	rdmastat_ibcounter_regroup(set->counter, &set->key.grouping);
	set->open &= !set->lost;
	/* Stock may have bound a QP to it meanwhile. */
	set->has_optional |= set->key.grouping.mode.opcnt &&
			     rdmastat_set_port(set)->port->has_optional;
	set->kept = true;
	nla_for_each_nested(nest, &kept->record, rest)
		if (nla_type(nest) == FIELD_COUNTER)
			restore_counter(set, nest);
}

static bool is_set(const struct rdmastat_restore *restore, const struct rdmastat_kept *kept)
{
	return kept->counter && nla_type(&kept->record) == RECORD_SET &&
	       rdmastat_sets_in_hardware(&restore->dev->sets);
}

/* The ports are claimed, and no verb can adopt a set yet. */
void rdmastat_restore_sets(struct rdmastat_restore *restore)
{
	struct rdmastat_device *dev = restore->dev;
	struct rdmastat_stock_port *stock;
	struct rdmastat_kept *kept;

	list_for_each_entry(kept, &restore->records, node) {
		if (!is_set(restore, kept))
			continue;

		/* A sysfs reader must find the set in our sum, or else in ib_core's. */
		stock = &dev->ports[kept->counter->port].stock;
		rdmastat_stock_port_lock(stock);
		mutex_lock(&dev->base.lock);
		restore_set(dev, kept);
		mutex_unlock(&dev->base.lock);
		rdmastat_stock_port_unlock(stock);
	}
}

static void restore_hold(struct rdmastat_set *set, const struct nlattr *record)
{
	struct rdmastat_base *base = set->sets->base;
	struct ib_ucontext *context;

	context = rdmastat_restrack_get_context(base->ibdev,
						rdmastat_get_number(record, FIELD_CONTEXT));
	if (!context)
		return;

	mutex_lock(&base->lock);
	rdmastat_hold(set, context);
	mutex_unlock(&base->lock);
	rdma_restrack_put(&context->res);
}

/* Put @last, and find the set of @kept if it was restored. Either may be NULL. */
static struct rdmastat_set *next_set(struct rdmastat_restore *restore, struct rdmastat_set *last,
				     const struct rdmastat_kept *kept)
{
	struct rdmastat_sets *sets = &restore->dev->sets;
	struct rdmastat_set *set = NULL;

	mutex_lock(&sets->base->lock);
	rdmastat_set_put(last);
	if (kept)
		set = rdmastat_set_of_counter(sets, kept->counter);
	if (set && !set->kept)
		set = NULL;
	mutex_unlock(&sets->base->lock);
	return set;
}

/* We see contexts close by now, and the sets have their QPs again. */
void rdmastat_restore_holds(struct rdmastat_restore *restore)
{
	struct rdmastat_set *set = NULL;
	struct rdmastat_kept *kept;

	list_for_each_entry(kept, &restore->records, node) {
		if (is_set(restore, kept))
			set = next_set(restore, set, kept);
		else if (set && nla_type(&kept->record) == RECORD_HOLD)
			restore_hold(set, &kept->record);
	}
	next_set(restore, set, NULL);
}
