// SPDX-License-Identifier: GPL-2.0
/*
 * RDMASTAT_CMD_STATUS_GET, which asks no firmware. Another namespace learns how
 * its own values stand, and nothing of what others do.
 */
#include "../flow.h"
#include "dump.h"

#define NO_SOURCES	{ .state = RDMASTAT_STATE_OFF, .oldest = KTIME_MAX }

static bool for_host(const struct genl_dump *dump)
{
	return rdmastat_sees_everything(dump->dev, dump->net);
}

static int put_effort(struct sk_buff *msg, const struct rdmastat_effort *effort)
{
	return nla_put_u64_64bit(msg, RDMASTAT_A_FAMILY_COMMANDS, atomic64_read(&effort->sent),
				 RDMASTAT_A_FAMILY_PAD) ?:
	       nla_put_u64_64bit(msg, RDMASTAT_A_FAMILY_ERRORS, effort->failed,
				 RDMASTAT_A_FAMILY_PAD);
}

static int put_family(struct genl_dump *dump, const char *name,
		      const struct rdmastat_health *health, const struct rdmastat_effort *effort)
{
	bool has_age = health->oldest != KTIME_MIN && health->oldest != KTIME_MAX;
	struct nlattr *nest = nla_nest_start(dump->msg, RDMASTAT_A_FAMILY);
	struct sk_buff *msg = dump->msg;

	if (!nest || nla_put_string(msg, RDMASTAT_A_FAMILY_NAME, name) ||
	    nla_put_u32(msg, RDMASTAT_A_FAMILY_STATE, health->state))
		return -EMSGSIZE;
	if (has_age && nla_put_u64_64bit(msg, RDMASTAT_A_FAMILY_AGE,
					 ktime_ms_delta(ktime_get(), health->oldest),
					 RDMASTAT_A_FAMILY_PAD))
		return -EMSGSIZE;
	if (health->error && nla_put_u32(msg, RDMASTAT_A_FAMILY_ERROR, -health->error))
		return -EMSGSIZE;
	if (for_host(dump) && put_effort(msg, effort))
		return -EMSGSIZE;

	nla_nest_end(msg, nest);
	return 0;
}

static int put_port_families(struct genl_dump *dump, const struct rdmastat_port *port)
{
	unsigned long in_use = rdmastat_port_sources_of(port, 0, port->layout->num);
	unsigned int i;
	int err = 0;

	for (i = 0; !err && for_host(dump) && i < port->num_sources; i++) {
		const struct rdmastat_port_source *from = &port->sources[i];
		struct rdmastat_health health = NO_SOURCES;

		if (in_use & BIT(i))
			rdmastat_source_assess(port->dev, &from->source, &health);
		else if (!from->family)
			continue;
		err = put_family(dump, rdmastat_port_source_name(from), &health, &from->effort);
	}
	return err;
}

static int put_set_family(struct genl_dump *dump, const struct rdmastat_port *port)
{
	struct rdmastat_health health = NO_SOURCES;
	const struct rdmastat_set *set;

	if (dump->dev->sets_kind == RDMASTAT_SETS_NONE)
		return 0;

	list_for_each_entry(set, &port->sets, port_node)
		if (rdmastat_sees(dump->dev, dump->net, set->key.account))
			rdmastat_source_assess(port->dev, &set->source, &health);
	return put_family(dump, "sets", &health, &port->set_effort);
}

static int put_flow_family(struct genl_dump *dump)
{
	struct rdmastat_flows *flows = dump->dev->flows;
	struct rdmastat_health health = NO_SOURCES;
	const struct rdmastat_flow_counter *counter;
	unsigned long id;

	if (!flows)
		return 0;

	xa_for_each(&flows->counters, id, counter)
		if (rdmastat_flow_readable(counter) &&
		    rdmastat_sees(dump->dev, dump->net, counter->account))
			rdmastat_source_assess(dump->dev, &counter->source, &health);
	return put_family(dump, "flows", &health, &flows->effort);
}

static int put_provider(struct sk_buff *msg, const struct rdmastat_device *dev)
{
	int err = nla_put_string(msg, RDMASTAT_A_PROVIDER,
				 dev->provider ? dev->provider->name : "generic");

	if (err || !dev->decline_error)
		return err;
	return nla_put_string(msg, RDMASTAT_A_DECLINED, dev->declined) ?:
	       nla_put_u32(msg, RDMASTAT_A_ERROR, -dev->decline_error);
}

static int put_set_use(struct genl_dump *dump)
{
	struct rdmastat_device *dev = dump->dev;
	const struct rdmastat_account *account;
	u64 all_missed = 0, missed;
	u32 i, incomplete = 0;
	unsigned long cookie;

	if (dev->sets_kind == RDMASTAT_SETS_NONE)
		return 0;

	xa_for_each(&dev->accounts, cookie, account) {
		if (!rdmastat_sees(dev, dump->net, account))
			continue;
		for (i = 0, missed = 0; i < dev->num_ports; i++)
			missed += account->shares[i].missed_binds;
		all_missed += missed;
		incomplete += !!missed;
	}

	if (for_host(dump)) {
		all_missed = dev->missed_binds;
		if (nla_put_u32(dump->msg, RDMASTAT_A_SETS, dev->num_sets) ||
		    nla_put_u32(dump->msg, RDMASTAT_A_MAX_SETS, rdmastat_sets_max(dev)))
			return -EMSGSIZE;
	}
	return nla_put_u64_64bit(dump->msg, RDMASTAT_A_MISSED_BINDS, all_missed, RDMASTAT_A_PAD) ?:
	       nla_put_u32(dump->msg, RDMASTAT_A_INCOMPLETE_NETNS, incomplete);
}

static int put_device_status(struct genl_dump *dump)
{
	return put_provider(dump->msg, dump->dev) ?:
	       nla_put_u32(dump->msg, RDMASTAT_A_FAULTS, atomic_read(&dump->dev->faults)) ?:
	       put_set_use(dump) ?: put_flow_family(dump);
}

static int dump_port(struct genl_dump *dump, struct rdmastat_port *port)
{
	void *record = genl_start_record(dump, NULL);

	if (!record)
		return -EMSGSIZE;
	return genl_end_record(dump, record,
			       nla_put_u32(dump->msg, RDMASTAT_A_PORT, port->num) ?:
			       put_port_families(dump, port) ?:
			       port->num ? put_set_family(dump, port) : put_device_status(dump));
}

int genl_dump_status(struct genl_dump *dump)
{
	return genl_visit_ports(dump, 0, dump_port);
}
