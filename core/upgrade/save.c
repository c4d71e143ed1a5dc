// SPDX-License-Identifier: GPL-2.0
/* Writing down all that ib_core has no place for, at an unload. At a reset it keeps nothing. */
#include "../ib/keep.h"
#include "../model/hold.h"
#include "../model/meter.h"
#include "format.h"
#include "save.h"

/* Of one record. The largest has every counter of one set. */
#define MAX_SIZE	SZ_16K

/**
 * struct writer - the records of one device
 * @dev: The device.
 * @records: Those that are done.
 * @skb: The one that is being written.
 * @reset: The device is going, with its sets and all that ib_core has of it.
 * @failed: Something is missing, so all is in vain.
 */
struct writer {
	struct rdmastat_device *dev;
	struct list_head *records;
	struct sk_buff *skb;
	bool reset;
	bool failed;
};

static void number(struct writer *writer, int type, u64 value)
{
	writer->failed |= !rdmastat_put_number(writer->skb, type, value);
}

static void text(struct writer *writer, int type, const char *value)
{
	writer->failed |= !!nla_put_string(writer->skb, type, value);
}

static void fields(struct writer *writer, const struct rdmastat_field *table, const void *from)
{
	writer->failed |= !rdmastat_put_fields(writer->skb, table, from);
}

/* What has been written is a record of @type. Returns that, or NULL. */
static struct rdmastat_kept *end_record(struct writer *writer, enum rdmastat_record_type type)
{
	struct sk_buff *skb = writer->skb;
	struct rdmastat_kept *kept = NULL;

	if (!writer->failed)
		kept = kzalloc(sizeof(*kept) + skb->len, GFP_KERNEL);
	if (kept) {
		kept->record = (struct nlattr){ nla_attr_size(skb->len), type };
		skb_copy_bits(skb, 0, nla_data(&kept->record), skb->len);
		list_add_tail(&kept->node, writer->records);
	}
	writer->failed = !kept;
	skb_trim(skb, 0);
	cond_resched();
	return kept;
}

static struct nlattr *begin_counter(struct writer *writer, int type, const char *name)
{
	struct nlattr *nest = nla_nest_start(writer->skb, type);

	writer->failed |= !nest;
	text(writer, FIELD_NAME, name);
	return nest;
}

static void end_counter(struct writer *writer, struct nlattr *nest)
{
	if (nest)
		nla_nest_end(writer->skb, nest);
}

static void put_values(struct writer *writer, int type, const struct rdma_stat_desc *descs,
		       const u64 *values, unsigned int num)
{
	struct nlattr *nest;
	unsigned int i;

	for (i = 0; i < num; i++) {
		if (!values[i] || !descs[i].name)
			continue;
		nest = begin_counter(writer, type, descs[i].name);
		number(writer, FIELD_VALUE, values[i]);
		end_counter(writer, nest);
	}
}

static void put_total(struct writer *writer, const struct rdmastat_totals *totals,
		      unsigned int index)
{
	number(writer, FIELD_KNOWN, test_bit(index, totals->known));
	number(writer, FIELD_VALUE, totals->stats->value[index]);
	number(writer, FIELD_WRAPPED, totals->wrapped[index]);
}

static void put_identity(struct writer *writer, const struct rdmastat_identity *identity)
{
	number(writer, FIELD_HAS_IDENTITY, !!identity);
	if (identity)
		fields(writer, rdmastat_identity_fields, identity);
}

static void save_device(struct writer *writer)
{
	struct rdmastat_device *dev = writer->dev;

	number(writer, FIELD_VERSION, RDMASTAT_FORMAT_VERSION);
	number(writer, FIELD_SAVED_AT, ktime_get_boottime());
	number(writer, FIELD_IS_RESET, writer->reset);
	number(writer, FIELD_HARDWARE_SETS, rdmastat_sets_in_hardware(&dev->sets));
	number(writer, FIELD_COUNTS_LOST,
	       !!(atomic_read(&dev->base.faults) & RDMASTAT_FAULT_COUNTS_LOST));
	fields(writer, rdmastat_device_fields, dev);
	fields(writer, rdmastat_failures_fields, dev->qps.watch.failures);
	end_record(writer, RECORD_DEVICE);
}

static void put_slot(struct writer *writer, u32 port, const struct rdmastat_layout *layout,
		     unsigned int index)
{
	number(writer, FIELD_PORT, port);
	text(writer, FIELD_NAME, layout->descs[index].name ?: "");
	fields(writer, rdmastat_slot_fields, &layout->slots[index]);
}

/* Sets start again from zero. The port's own counters, and other functions', may or may not. */
static void put_total_for_reset(struct writer *writer, const struct rdmastat_port_sets *of_port,
				unsigned int index)
{
	const struct rdmastat_sets *sets = &writer->dev->sets;
	const struct rdmastat_port *port = of_port->port;
	u64 raw = port->totals.stats->value[index];

	if (rdmastat_sets_in_hardware(sets) && of_port->layout_exact &&
	    !port->layout->slots[index].sum && rdmastat_sets_index(sets, port->num, index) >= 0)
		raw = 0;
	number(writer, FIELD_KNOWN, test_bit(index, port->totals.known));
	number(writer, FIELD_VALUE, raw);
	number(writer, FIELD_WRAPPED, of_port->shares[index].last - raw);
}

static void save_link(struct writer *writer, const struct rdmastat_link *link)
{
	struct nlattr *nest;
	unsigned int i;

	number(writer, FIELD_PORT, link->port);
	fields(writer, rdmastat_link_fields, &link->history);
	for (i = 0; i < RDMASTAT_LINK_COUNTERS; i++) {
		if (!rdmastat_link_total(link, i))
			continue;
		nest = begin_counter(writer, FIELD_COUNTER, rdmastat_link_descs[i].name);
		number(writer, FIELD_VALUE, link->history.raw[i]);
		number(writer, FIELD_WRAPPED, link->history.cleared[i]);
		end_counter(writer, nest);
	}
	end_record(writer, RECORD_LINK);
}

static void save_port(struct writer *writer, const struct rdmastat_port_sets *of_port)
{
	const struct rdmastat_port *port = of_port->port;
	unsigned int i;

	number(writer, FIELD_PORT, port->num);
	fields(writer, rdmastat_port_fields, of_port);
	end_record(writer, RECORD_PORT);
	save_link(writer, &port->link);

	for (i = 0; i < port->layout->num_named; i++) {
		put_slot(writer, port->num, port->layout, i);
		if (writer->reset)
			put_total_for_reset(writer, of_port, i);
		else
			put_total(writer, &port->totals, i);
		number(writer, FIELD_DISABLED, test_bit(i, port->totals.stats->is_disabled));
		fields(writer, rdmastat_share_fields, &of_port->shares[i]);
		end_record(writer, RECORD_PORT_COUNTER);
	}
	for (i = 0; of_port->layout && i < of_port->layout->num_named; i++) {
		put_slot(writer, port->num, of_port->layout, i);
		number(writer, FIELD_ABSENT, of_port->layout->slots[i].absent);
		number(writer, FIELD_EXACT, of_port->layout_exact);
		end_record(writer, RECORD_SET_COUNTER);
	}
}

static void save_usage(struct writer *writer, const struct rdmastat_usage *usage, u32 port)
{
	const struct rdmastat_port_sets *of_port = &writer->dev->sets.ports[port];
	const struct rdmastat_layout *layout =
		usage->whole_port ? of_port->port->layout : of_port->layout;
	const struct rdmastat_port_usage *part = &usage->ports[port];

	number(writer, FIELD_PORT, port);
	fields(writer, rdmastat_port_usage_fields, part);
	if (part->history && layout) {
		number(writer, FIELD_HAS_HISTORY, true);
		put_values(writer, FIELD_COUNTER, layout->descs, part->history, layout->num_named);
	}
	put_values(writer, FIELD_TRAFFIC, rdmastat_traffic_descs, part->traffic,
		   RDMASTAT_NUM_TRAFFIC);
	if (part->failures)
		writer->failed |= !!nla_put(writer->skb, FIELD_FAILURES,
					    RDMASTAT_NUM_CAUSES * sizeof(u32), part->failures);
	end_record(writer, RECORD_USAGE);
}

static void save_owner(struct writer *writer, const struct rdmastat_usage *usage)
{
	u32 port;

	number(writer, FIELD_IS_HOST, usage == writer->dev->usages.host);
	fields(writer, rdmastat_owner_fields, &usage->owner);
	fields(writer, rdmastat_usage_fields, usage);
	put_identity(writer, usage->identity);
	end_record(writer, RECORD_OWNER);

	for (port = 1; port < usage->num_ports; port++)
		save_usage(writer, usage, port);
}

/* The retired go first, so that they keep their order. */
static void save_owners(struct writer *writer)
{
	struct rdmastat_usages *usages = &writer->dev->usages;
	struct rdmastat_usage *usage;
	unsigned int kind;
	unsigned long id;

	list_for_each_entry(usage, &usages->retired, node)
		save_owner(writer, usage);
	rdmastat_for_each_usage(usage, usages, kind, id)
		if (!rdmastat_usage_retired(usage))
			save_owner(writer, usage);
	save_owner(writer, usages->host);
}

static void save_failures(struct writer *writer)
{
	const struct rdmastat_failure *failure;
	unsigned long serial;

	xa_for_each(&writer->dev->qps.watch.failures->by_serial, serial, failure) {
		fields(writer, rdmastat_owner_fields, &failure->owner);
		fields(writer, rdmastat_failure_fields, failure);
		put_identity(writer, failure->identity);
		number(writer, FIELD_PID, pid_nr(failure->connection.pid) ?: failure->former_pid);
		text(writer, FIELD_ROSE, failure->rose);
		end_record(writer, RECORD_FAILURE);
	}
}

/* Auto mode would crash on a set without a process, and an unbind needs its set counted. */
static bool may_hide(const struct rdmastat_set *set)
{
	return set->counter->res.task &&
	       (!set->key.grouping.manual || rdmastat_ibcounter_only_ours(set->counter));
}

static void save_set(struct writer *writer, const struct rdmastat_set *set)
{
	const struct rdmastat_port_sets *of_port = rdmastat_set_port(set);
	const struct rdmastat_hold *hold;
	struct rdmastat_kept *kept;
	struct nlattr *nest;
	unsigned int i;

	fields(writer, rdmastat_owner_fields, &set->key.usage->owner);
	fields(writer, rdmastat_set_fields, set);
	for (i = 0; i < of_port->layout->num_named; i++) {
		nest = begin_counter(writer, FIELD_COUNTER, of_port->layout->descs[i].name ?: "");
		put_total(writer, &set->totals, i);
		number(writer, FIELD_EARLIER, set->earlier ? set->earlier[i] : 0);
		end_counter(writer, nest);
	}
	kept = end_record(writer, RECORD_SET);
	if (!kept)
		return;

	kept->hidden = may_hide(set);
	kref_get(&set->counter->kref);
	kept->counter = set->counter;
	kept->files = of_port->port->stock.stats;
	hash_for_each(set->sets->holds, i, hold, node) {
		if (hold->set == set && hold->context_id >= 0) {
			number(writer, FIELD_CONTEXT, hold->context_id);
			end_record(writer, RECORD_HOLD);
		}
	}
}

/* If ib_core released one of these, an application would lose its id, or an owner its counts. */
static bool must_keep(const struct rdmastat_set *set)
{
	if (!set->published || set->lost)
		return false;
	if (set->key.usage != set->sets->usages->host)
		return true;
	/* An application has no time to learn of a bind by hand before it destroys its QP. */
	return set->num_holds && (set->named || !set->key.grouping.manual);
}

static void choose_sets(struct rdmastat_sets *sets)
{
	struct rdmastat_port_sets *of_port;
	struct rdmastat_set *set;

	rdmastat_for_each_port_sets(of_port, sets) {
		list_for_each_entry(set, &of_port->list, port_node) {
			set->kept = must_keep(set);
			if (!set->kept)
				rdmastat_set_credit_owner(set);
		}
	}
}

static void save_sets(struct writer *writer)
{
	const struct rdmastat_port_sets *of_port;
	const struct rdmastat_set *set;

	rdmastat_for_each_port_sets(of_port, &writer->dev->sets)
		list_for_each_entry(set, &of_port->list, port_node)
			if (set->kept)
				save_set(writer, set);
}

static void save(struct rdmastat_device *dev, struct list_head *records, bool reset)
{
	struct writer writer = { dev, records, alloc_skb(MAX_SIZE, GFP_KERNEL), reset };
	const struct rdmastat_port_sets *of_port;

	if (!writer.skb)
		goto fail;

	save_device(&writer);
	rdmastat_for_each_port_sets(of_port, &dev->sets)
		save_port(&writer, of_port);
	save_owners(&writer);
	save_failures(&writer);
	if (!reset)
		save_sets(&writer);
	consume_skb(writer.skb);
	if (!writer.failed)
		return;
fail:
	dev_warn(&dev->base.ibdev->dev, "rdmastat: no memory, so owners' totals end here\n");
	rdmastat_keep_discard(records);
}

/*
 * Fill the empty @records. ib_core has the ports again, and nobody else can reach @dev. Its
 * totals are spoilt afterwards.
 */
void rdmastat_upgrade_save(struct rdmastat_device *dev, struct list_head *records)
{
	choose_sets(&dev->sets);
	save(dev, records, false);
}

/* The same once ib_core has the sets too. This changes nothing, as it may yet be a move. */
void rdmastat_upgrade_save_for_reset(struct rdmastat_device *dev, struct list_head *records)
{
	save(dev, records, true);
}
