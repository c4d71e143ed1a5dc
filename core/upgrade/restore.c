// SPDX-License-Identifier: GPL-2.0
/* Taking in the ports, owners and failures that the last load, or a reset, has left. */
#include "../ib/keep.h"
#include "../model/cgroup.h"
#include "../model/meter.h"
#include "../model/vanished.h"
#include "format.h"
#include "restore.h"

/* What the poll promises. */
#define SAFE_GAP_MS	10000

static void no_memory(struct rdmastat_device *dev)
{
	dev->usages.owner_unknown = true;
	rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_MEMORY);
}

static struct rdmastat_port_sets *port_of(struct rdmastat_device *dev, const struct nlattr *record)
{
	u64 port = rdmastat_get_number(record, FIELD_PORT);

	return port < dev->base.num_ports ? &dev->sets.ports[port] : NULL;
}

static void restore_device(struct rdmastat_restore *restore, const struct nlattr *record)
{
	ktime_t saved_at = rdmastat_get_number(record, FIELD_SAVED_AT);
	struct rdmastat_device *dev = restore->dev;
	s64 gap_ms = ktime_ms_delta(ktime_get_boottime(), saved_at);

	restore->reset = rdmastat_get_number(record, FIELD_IS_RESET);
	restore->gap_ms = restore->reset ? 0 : gap_ms;
	restore->hardware_sets = rdmastat_get_number(record, FIELD_HARDWARE_SETS);
	rdmastat_get_fields(record, rdmastat_device_fields, dev);
	rdmastat_get_fields(record, rdmastat_failures_fields, dev->qps.watch.failures);
	if (rdmastat_get_number(record, FIELD_COUNTS_LOST))
		rdmastat_fault(&dev->base, RDMASTAT_FAULT_COUNTS_LOST);
	if (restore->reset) {
		dev->base.is_back = true;
		dev->base.resets++;
		dev->base.reset_at = ktime_sub_ms(ktime_get_real(), gap_ms);
	}
}

static void restore_link(struct rdmastat_link_history *history, const struct nlattr *record)
{
	const struct nlattr *nest;
	int rest, i;

	rdmastat_get_fields(record, rdmastat_link_fields, history);
	nla_for_each_nested(nest, record, rest) {
		if (nla_type(nest) != FIELD_COUNTER)
			continue;
		i = rdmastat_find_name(rdmastat_link_descs, RDMASTAT_LINK_COUNTERS,
				       rdmastat_get_text(nest, FIELD_NAME));
		if (i < 0)
			continue;
		history->raw[i] = rdmastat_get_number(nest, FIELD_VALUE);
		history->cleared[i] = rdmastat_get_number(nest, FIELD_WRAPPED);
	}
}

/* A provider's counter gets its place before the provider has come. */
static void restore_port_counter(struct rdmastat_restore *restore,
				 struct rdmastat_port_sets *of_port, const struct nlattr *record)
{
	struct rdmastat_port *port = of_port->port;
	int i = rdmastat_layout_reserve(port->layout, rdmastat_get_text(record, FIELD_NAME));

	/* The driver's optional counters may have been switched, and so restarted, meanwhile. */
	if (i < 0 || rdmastat_layout_optional(port->layout, i))
		return;

	rdmastat_get_fields(record, rdmastat_slot_fields, &port->layout->slots[i]);
	rdmastat_get_fields(record, rdmastat_share_fields, &of_port->shares[i]);
	rdmastat_get_total(record, &port->totals, i);
	__assign_bit(i, port->totals.stats->is_disabled,
		     rdmastat_get_number(record, FIELD_DISABLED));
	if (restore->gap_ms > SAFE_GAP_MS && rdmastat_slot_wraps(&port->layout->slots[i]))
		port->base->gap_ms = max(port->base->gap_ms, restore->gap_ms);
}

static void restore_set_counter(struct rdmastat_restore *restore,
				struct rdmastat_port_sets *of_port, const struct nlattr *record)
{
	bool hardware = rdmastat_sets_in_hardware(&restore->dev->sets);
	int i;

	if (hardware != restore->hardware_sets || !of_port->port->num)
		return;

	if (!of_port->layout)
		of_port->layout = hardware ?
				  rdmastat_layout_alloc(of_port->port->stock.scratch,
							RDMASTAT_SET_SPARE) :
				  rdmastat_layout_alloc(NULL, RDMASTAT_MAX_COUNTERS);
	if (!of_port->layout) {
		no_memory(restore->dev);
		return;
	}

	i = rdmastat_layout_reserve(of_port->layout, rdmastat_get_text(record, FIELD_NAME));
	if (i < 0 || !hardware)
		return;

	rdmastat_get_fields(record, rdmastat_slot_fields, &of_port->layout->slots[i]);
	of_port->layout->slots[i].absent = rdmastat_get_number(record, FIELD_ABSENT);
	of_port->layout_exact = rdmastat_get_number(record, FIELD_EXACT);
}

static struct rdmastat_identity *new_identity(struct rdmastat_device *dev,
					      const struct nlattr *record)
{
	struct rdmastat_identity *identity;

	if (!rdmastat_get_number(record, FIELD_HAS_IDENTITY))
		return NULL;

	identity = rdmastat_identity_alloc();
	if (identity)
		rdmastat_get_fields(record, rdmastat_identity_fields, identity);
	else
		rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_MEMORY);
	return identity;
}

static struct rdmastat_usage *add_usage(struct rdmastat_restore *restore,
					const struct rdmastat_owner *owner)
{
	struct rdmastat_usages *usages = &restore->dev->usages;
	struct rdmastat_usage *usage;

	if (rdmastat_usage_of_owner(usages, owner))
		return NULL;

	usage = rdmastat_usage_alloc(usages->base, *owner);
	if (!usage || !rdmastat_usages_insert(usages, usage)) {
		no_memory(restore->dev);
		return NULL;
	}

	if (!owner->exited)
		rdmastat_usage_get(usage);
	if (!owner->exited && owner->kind == RDMASTAT_OWNER_CGROUP)
		usage->cgroup = rdmastat_cgroup_get_by_id(owner->id);
	list_add_tail(&usage->node, &restore->usages);
	return usage;
}

/* A reset takes a device from the namespace that had it to itself, as a move would. */
static struct rdmastat_usage *restore_owner(struct rdmastat_restore *restore,
					    const struct nlattr *record)
{
	bool was_host = rdmastat_get_number(record, FIELD_IS_HOST);
	struct rdmastat_device *dev = restore->dev;
	struct rdmastat_usage *usage = dev->usages.host;
	struct rdmastat_owner owner = {};

	if (!rdmastat_get_owner(record, &owner))
		return NULL;

	if (!rdmastat_same_owner(&owner, &usage->owner)) {
		owner.exited |= was_host;
		usage = add_usage(restore, &owner);
	} else if (!rdmastat_get_number(record, FIELD_WHOLE_PORT)) {
		return NULL;
	}
	if (!usage)
		return NULL;

	rdmastat_get_fields(record, rdmastat_usage_fields, usage);
	usage->identity = new_identity(dev, record);
	if (usage == dev->usages.host) {
		usage->retired_at = 0;
	} else if (was_host) {
		usage->ended = ktime_get_real();
		dev->former_host = owner;
	}
	return usage;
}

static void get_values(const struct nlattr *record, int type, const struct rdma_stat_desc *descs,
		       u64 *values, unsigned int num)
{
	const struct nlattr *nest;
	int rest, i;

	nla_for_each_nested(nest, record, rest) {
		if (nla_type(nest) != type)
			continue;
		i = rdmastat_find_name(descs, num, rdmastat_get_text(nest, FIELD_NAME));
		if (i >= 0)
			values[i] = rdmastat_get_number(nest, FIELD_VALUE);
	}
}

static int restore_usage(struct rdmastat_usage *usage, struct rdmastat_port_sets *of_port,
			 const struct nlattr *record)
{
	const struct rdmastat_layout *layout =
		usage->whole_port ? of_port->port->layout : of_port->layout;
	const struct nlattr *failures = nla_find_nested(record, FIELD_FAILURES);
	struct rdmastat_port_usage *part = &usage->ports[of_port->port->num];

	rdmastat_get_fields(record, rdmastat_port_usage_fields, part);
	get_values(record, FIELD_TRAFFIC, rdmastat_traffic_descs, part->traffic,
		   RDMASTAT_NUM_TRAFFIC);

	if (layout && rdmastat_get_number(record, FIELD_HAS_HISTORY)) {
		part->history = kcalloc(layout->capacity, sizeof(u64), GFP_KERNEL);
		if (!part->history)
			return -ENOMEM;
		get_values(record, FIELD_COUNTER, layout->descs, part->history, layout->num_named);
	}
	if (failures) {
		part->failures = kcalloc(RDMASTAT_NUM_CAUSES, sizeof(u32), GFP_KERNEL);
		if (!part->failures)
			return -ENOMEM;
		nla_memcpy(part->failures, failures, RDMASTAT_NUM_CAUSES * sizeof(u32));
	}
	return 0;
}

static void restore_failure(struct rdmastat_device *dev, const struct nlattr *record)
{
	struct rdmastat_failure failure = {
		.former_pid = rdmastat_get_number(record, FIELD_PID),
		.rose = rdmastat_get_text(record, FIELD_ROSE),
	};
	struct rdmastat_identity *own = NULL;
	const struct rdmastat_usage *usage;

	if (!rdmastat_get_owner(record, &failure.owner))
		return;

	rdmastat_get_fields(record, rdmastat_failure_fields, &failure);
	if (failure.verdict.cause >= RDMASTAT_NUM_CAUSES)
		failure.verdict.cause = RDMASTAT_CAUSE_UNKNOWN;

	usage = rdmastat_usage_of_owner(&dev->usages, &failure.owner);
	if (!usage || !usage->identity)
		own = new_identity(dev, record);
	failure.identity = own ?: usage ? usage->identity : NULL;
	if (!rdmastat_failures_add(dev->qps.watch.failures, &failure, &dev->usages))
		rdmastat_fault(&dev->base, RDMASTAT_FAULT_NO_MEMORY);
	rdmastat_identity_put(own);
}

/* *@usage is that of the last owner. */
static void restore_record(struct rdmastat_restore *restore, const struct nlattr *record,
			   struct rdmastat_usage **usage)
{
	struct rdmastat_port_sets *of_port = port_of(restore->dev, record);

	if (!of_port)
		return;

	switch (nla_type(record)) {
	case RECORD_DEVICE:
		restore_device(restore, record);
		break;
	case RECORD_PORT:
		rdmastat_get_fields(record, rdmastat_port_fields, of_port);
		of_port->port->reset = restore->reset ? ULONG_MAX : 0;
		break;
	case RECORD_LINK:
		restore_link(&of_port->port->link.history, record);
		break;
	case RECORD_PORT_COUNTER:
		restore_port_counter(restore, of_port, record);
		break;
	case RECORD_SET_COUNTER:
		restore_set_counter(restore, of_port, record);
		break;
	case RECORD_OWNER:
		*usage = restore_owner(restore, record);
		break;
	case RECORD_USAGE:
		if (*usage && restore_usage(*usage, of_port, record))
			no_memory(restore->dev);
		break;
	case RECORD_FAILURE:
		restore_failure(restore->dev, record);
		break;
	}
}

/* Nobody else can reach @dev yet. */
void rdmastat_restore_begin(struct rdmastat_restore *restore, struct rdmastat_device *dev)
{
	struct rdmastat_usage *usage = NULL;
	struct rdmastat_kept *kept;
	u64 version;

	*restore = (struct rdmastat_restore){ .dev = dev };
	INIT_LIST_HEAD(&restore->records);
	INIT_LIST_HEAD(&restore->usages);
	rdmastat_keep_take(dev->base.ibdev, &restore->records);
	rdmastat_vanished_take(dev->base.ibdev, &restore->records);
	kept = list_first_entry_or_null(&restore->records, struct rdmastat_kept, node);
	if (!kept)
		return;

	version = rdmastat_get_number(&kept->record, FIELD_VERSION);
	if (version != RDMASTAT_FORMAT_VERSION) {
		dev_warn(&dev->base.ibdev->dev, "rdmastat: the last load has left format %llu, so owners' totals start again\n",
			 version);
		rdmastat_keep_discard(&restore->records);
	}
	list_for_each_entry(kept, &restore->records, node) {
		restore_record(restore, &kept->record, &usage);
		cond_resched();
	}
}

static bool lives(const struct rdmastat_usage *usage)
{
	struct net *net;

	if (rdmastat_owner_is_job(&usage->owner))
		return usage->cgroup || usage->owner.kind == RDMASTAT_OWNER_KERNEL;

	net = rdmastat_get_net_by_cookie(usage->owner.cookie);
	if (net)
		put_net(net);
	return net;
}

/* If the device has been attached, we hear by now of any namespace that exits. */
void rdmastat_restore_end(struct rdmastat_restore *restore)
{
	struct rdmastat_usages *usages = &restore->dev->usages;
	struct rdmastat_usage *usage, *next;
	struct rdmastat_kept *kept, *after;

	mutex_lock(&usages->base->lock);
	list_for_each_entry_safe(usage, next, &restore->usages, node) {
		list_del(&usage->node);
		if (!usage->owner.exited && !lives(usage))
			rdmastat_usage_end(usages, usage);
		rdmastat_usage_put_locked(usages, usage);
	}
	mutex_unlock(&usages->base->lock);

	list_for_each_entry_safe(kept, after, &restore->records, node) {
		if (kept->counter)
			rdmastat_ibcounter_drop(kept->counter, kept->files, &usages->base->driver);
		kfree(kept);
	}
}
