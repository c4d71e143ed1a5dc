// SPDX-License-Identifier: GPL-2.0
/* Records as the attributes of our family. */
#include "fill.h"

static int put_u64(struct sk_buff *msg, int type, u64 value)
{
	return nla_put_u64_64bit(msg, type, value, RDMASTAT_A_PAD);
}

static int put_process(struct sk_buff *msg, pid_t pid)
{
	return pid ? nla_put_u32(msg, RDMASTAT_A_PID, pid) : 0;
}

static int put_counter(struct sk_buff *msg, const char *name, u64 value, bool saturated)
{
	struct nlattr *nest = nla_nest_start(msg, RDMASTAT_A_COUNTER);

	if (!nest || nla_put_string(msg, RDMASTAT_A_COUNTER_NAME, name) ||
	    nla_put_u64_64bit(msg, RDMASTAT_A_COUNTER_VALUE, value, RDMASTAT_A_COUNTER_PAD) ||
	    (saturated && nla_put_flag(msg, RDMASTAT_A_COUNTER_SATURATED)))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static int put_stats(struct sk_buff *msg, const struct rdma_hw_stats *stats)
{
	unsigned int i;

	rdmastat_for_each_enabled(i, stats)
		if (put_counter(msg, stats->descs[i].name, stats->value[i], false))
			return -EMSGSIZE;
	return 0;
}

static int put_counters(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (put_stats(msg, record->stats))
		return -EMSGSIZE;
	return record->traffic ? put_stats(msg, record->traffic) : 0;
}

int rdmastat_genl_fill_port(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMASTAT_A_PORT, record->port))
		return -EMSGSIZE;
	return put_counters(msg, record);
}

/* A @date of 0 is none. */
static int put_date(struct sk_buff *msg, int type, ktime_t date)
{
	return date ? put_u64(msg, type, ktime_to_ms(date)) : 0;
}

int rdmastat_genl_fill_link(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_link_record *link = &record->link;
	const struct rdma_hw_stats *stats = record->stats;
	unsigned int i;

	if (nla_put_u32(msg, RDMASTAT_A_PORT, record->port))
		return -EMSGSIZE;
	if (link->has_state && (nla_put_u32(msg, RDMASTAT_A_LINK_STATE, link->state) ||
				nla_put_u32(msg, RDMASTAT_A_PHYS_STATE, link->phys_state) ||
				nla_put_u32(msg, RDMASTAT_A_RATE, link->mbps)))
		return -EMSGSIZE;
	if ((link->ethernet && nla_put_flag(msg, RDMASTAT_A_ETHERNET)) ||
	    (link->lost && nla_put_flag(msg, RDMASTAT_A_LINK_LOST)) ||
	    (link->netdev[0] && nla_put_string(msg, RDMASTAT_A_NETDEV, link->netdev)) ||
	    (link->pci && nla_put_string(msg, RDMASTAT_A_PCI, link->pci)))
		return -EMSGSIZE;
	if (put_date(msg, RDMASTAT_A_DROPPED_AT, link->dropped_at) ||
	    put_date(msg, RDMASTAT_A_RETURNED_AT, link->returned_at))
		return -EMSGSIZE;

	rdmastat_for_each_enabled(i, stats)
		if (put_counter(msg, stats->descs[i].name, stats->value[i],
				link->saturated & BIT(i)))
			return -EMSGSIZE;
	return 0;
}

int rdmastat_genl_fill_usage(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMASTAT_A_PORT, record->port) ||
	    nla_put_u32(msg, RDMASTAT_A_SETS, record->usage.sets) ||
	    nla_put_u32(msg, RDMASTAT_A_QPS, record->num_qps) ||
	    nla_put_u32(msg, RDMASTAT_A_UNCOUNTED_QPS, record->usage.uncounted_qps) ||
	    put_u64(msg, RDMASTAT_A_MISSED_BINDS, record->usage.missed_binds))
		return -EMSGSIZE;
	return put_counters(msg, record);
}

int rdmastat_genl_put_kind(struct sk_buff *msg, const struct rdmastat_owner *owner)
{
	if (nla_put_u32(msg, RDMASTAT_A_OWNER_KIND, owner->kind))
		return -EMSGSIZE;
	return put_u64(msg, RDMASTAT_A_OWNER_ID, owner->id);
}

/* The cookie alone tells an owner that is a namespace. */
static int put_owner(struct sk_buff *msg, const struct rdmastat_owner *owner)
{
	bool job = rdmastat_owner_is_job(owner);

	if (put_u64(msg, RDMASTAT_A_NETNS_COOKIE, owner->cookie) ||
	    ((job || !owner->exited) && nla_put_u32(msg, RDMASTAT_A_NETNS_INODE, owner->inode)))
		return -EMSGSIZE;
	return job ? rdmastat_genl_put_kind(msg, owner) : 0;
}

/* What every message starts with. */
int rdmastat_genl_put_head(struct sk_buff *msg, const struct ib_device *ibdev,
			   const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMASTAT_A_DEV_INDEX, ibdev->index) ||
	    nla_put_string(msg, RDMASTAT_A_DEV_NAME, dev_name(&ibdev->dev)) ||
	    nla_put_u32(msg, RDMASTAT_A_DRIVER, ibdev->ops.driver_id))
		return -EMSGSIZE;
	return record->has_owner ? put_owner(msg, &record->owner) : 0;
}

static int put_identity(struct sk_buff *msg, const struct rdmastat_identity *identity, u32 kind)
{
	if (kind == RDMASTAT_OWNER_KERNEL)
		return nla_put_string(msg, RDMASTAT_A_KERNEL_NAME, identity->name);

	if (identity->name[0] && nla_put_string(msg, RDMASTAT_A_CGROUP, identity->name))
		return -EMSGSIZE;
	if (nla_put_string(msg, RDMASTAT_A_COMM, identity->comm))
		return -EMSGSIZE;
	return nla_put_u32(msg, RDMASTAT_A_UID, from_kuid_munged(current_user_ns(), identity->uid));
}

/* The rest of what an owner is known by. */
int rdmastat_genl_put_names(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_owner *owner = &record->owner;
	bool job = rdmastat_owner_is_job(owner);

	if ((!job && rdmastat_genl_put_kind(msg, owner)) ||
	    (record->identity && put_identity(msg, record->identity, owner->kind)))
		return -EMSGSIZE;
	return owner->exited && !job ? nla_put_u32(msg, RDMASTAT_A_FORMER_INODE, owner->inode) : 0;
}

int rdmastat_genl_fill_owner(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_owner *owner = &record->owner;

	if (rdmastat_genl_put_names(msg, record) ||
	    put_u64(msg, RDMASTAT_A_STARTED, ktime_to_ms(record->usage.started)) ||
	    nla_put_u32(msg, RDMASTAT_A_LIFESPAN, record->usage.lifespan_ms))
		return -EMSGSIZE;
	if (owner->exited && put_u64(msg, RDMASTAT_A_ENDED, ktime_to_ms(record->usage.ended)))
		return -EMSGSIZE;
	if (record->usage.has_failures &&
	    nla_put(msg, RDMASTAT_A_FAILURES, sizeof(record->usage.failures),
		    record->usage.failures))
		return -EMSGSIZE;
	if (record->usage.whole_port && nla_put_flag(msg, RDMASTAT_A_WHOLE_PORT))
		return -EMSGSIZE;
	return rdmastat_genl_fill_usage(msg, record);
}

int rdmastat_genl_fill_set(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMASTAT_A_PORT, record->port) ||
	    nla_put_u32(msg, RDMASTAT_A_ID, record->id) ||
	    nla_put_u32(msg, RDMASTAT_A_QPS, record->num_qps) || put_process(msg, record->pid))
		return -EMSGSIZE;
	return put_counters(msg, record);
}

static int put_nldev_table(struct sk_buff *msg, const struct sk_buff *buffer)
{
	const struct nlattr *table, *entry, *name, *value;
	int rest;

	table = nla_find((void *)buffer->data, buffer->len, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return 0;

	nla_for_each_nested(entry, table, rest) {
		name = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		value = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		if (name && value && put_counter(msg, nla_data(name), nla_get_u64(value), false))
			return -EMSGSIZE;
	}
	return 0;
}

int rdmastat_genl_fill_mr(struct sk_buff *msg, const struct rdmastat_record *record)
{
	if (nla_put_u32(msg, RDMASTAT_A_ID, record->id) || put_process(msg, record->pid) ||
	    put_u64(msg, RDMASTAT_A_LENGTH, record->mr.length))
		return -EMSGSIZE;
	if (record->mr.kernel &&
	    nla_put_string(msg, RDMASTAT_A_KERNEL_NAME, record->mr.kernel_name))
		return -EMSGSIZE;
	return record->table ? put_nldev_table(msg, record->table) : 0;
}

int rdmastat_genl_fill_flow(struct sk_buff *msg, const struct rdmastat_record *record)
{
	u32 i;

	if (nla_put_u32(msg, RDMASTAT_A_ID, record->id) || put_process(msg, record->pid) ||
	    nla_put_u32(msg, RDMASTAT_A_FLOWS, record->num_flows) ||
	    nla_put_u32(msg, RDMASTAT_A_QPS, record->num_qps))
		return -EMSGSIZE;
	for (i = 0; i < record->num_qpns; i++)
		if (nla_put_u32(msg, RDMASTAT_A_QPN, record->qpns[i]))
			return -EMSGSIZE;
	return put_counters(msg, record);
}

static int put_family_u64(struct sk_buff *msg, int type, u64 value)
{
	return nla_put_u64_64bit(msg, type, value, RDMASTAT_A_FAMILY_PAD);
}

static int put_family(struct sk_buff *msg, const struct rdmastat_family_status *family,
		      bool for_host)
{
	struct nlattr *nest = nla_nest_start(msg, RDMASTAT_A_FAMILY);
	const struct rdmastat_health *health = &family->health;

	if (!nest || nla_put_string(msg, RDMASTAT_A_FAMILY_NAME, family->name) ||
	    nla_put_u32(msg, RDMASTAT_A_FAMILY_STATE, health->state))
		return -EMSGSIZE;
	if (health->oldest != KTIME_MIN && health->oldest != KTIME_MAX &&
	    put_family_u64(msg, RDMASTAT_A_FAMILY_AGE, ktime_ms_delta(ktime_get(), health->oldest)))
		return -EMSGSIZE;
	if (health->error && nla_put_u32(msg, RDMASTAT_A_FAMILY_ERROR, -health->error))
		return -EMSGSIZE;
	if (for_host && (put_family_u64(msg, RDMASTAT_A_FAMILY_COMMANDS, family->sent) ||
			 put_family_u64(msg, RDMASTAT_A_FAMILY_ERRORS, family->failed)))
		return -EMSGSIZE;

	nla_nest_end(msg, nest);
	return 0;
}

static int put_device_status(struct sk_buff *msg, const struct rdmastat_status *status)
{
	if (nla_put_string(msg, RDMASTAT_A_PROVIDER, status->provider) ||
	    nla_put_u32(msg, RDMASTAT_A_FAULTS, status->faults))
		return -EMSGSIZE;
	if (status->decline_error && (nla_put_string(msg, RDMASTAT_A_DECLINED, status->declined) ||
				      nla_put_u32(msg, RDMASTAT_A_ERROR, -status->decline_error)))
		return -EMSGSIZE;
	if (nla_put_u32(msg, RDMASTAT_A_WATCH, status->watch) ||
	    nla_put_u32(msg, RDMASTAT_A_PENDING, status->pending) ||
	    put_u64(msg, RDMASTAT_A_DROPPED, status->dropped) ||
	    put_u64(msg, RDMASTAT_A_UNCHECKED, status->unchecked))
		return -EMSGSIZE;
	if ((status->ignores_direct && nla_put_flag(msg, RDMASTAT_A_IGNORES_DIRECT)) ||
	    (status->gap_ms && put_u64(msg, RDMASTAT_A_GAP, status->gap_ms)))
		return -EMSGSIZE;
	if (status->function && (nla_put_string(msg, RDMASTAT_A_FUNCTION, status->function) ||
				 nla_put_u32(msg, RDMASTAT_A_RESETS, status->resets)))
		return -EMSGSIZE;
	if (status->resets && put_u64(msg, RDMASTAT_A_TIME, ktime_to_ms(status->reset_at)))
		return -EMSGSIZE;
	if (!status->has_sets)
		return 0;

	if (status->for_host && (nla_put_u32(msg, RDMASTAT_A_SETS, status->sets) ||
				 nla_put_u32(msg, RDMASTAT_A_MAX_SETS, status->max_sets)))
		return -EMSGSIZE;
	if (put_u64(msg, RDMASTAT_A_MISSED_BINDS, status->missed_binds))
		return -EMSGSIZE;
	if (nla_put_u32(msg, RDMASTAT_A_INCOMPLETE_JOBS, status->incomplete_jobs))
		return -EMSGSIZE;
	return nla_put_u32(msg, RDMASTAT_A_INCOMPLETE_NETNS, status->incomplete_netns);
}

static int put_port_status(struct sk_buff *msg, const struct rdmastat_status *status)
{
	if (status->has_owner_bytes &&
	    nla_put_u32(msg, RDMASTAT_A_OWNER_BYTES, status->owner_bytes))
		return -EMSGSIZE;
	if (status->missed_rules && nla_put_u32(msg, RDMASTAT_A_MISSED_RULES, status->missed_rules))
		return -EMSGSIZE;
	return status->obstacle ? nla_put_string(msg, RDMASTAT_A_OBSTACLE, status->obstacle) : 0;
}

int rdmastat_genl_fill_status(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_status *status = &record->status;
	unsigned int i;

	if (nla_put_u32(msg, RDMASTAT_A_PORT, record->port))
		return -EMSGSIZE;
	for (i = 0; i < status->num_families; i++)
		if (put_family(msg, &status->families[i], status->for_host))
			return -EMSGSIZE;
	return record->port ? put_port_status(msg, status) : put_device_status(msg, status);
}
