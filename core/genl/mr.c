// SPDX-License-Identifier: GPL-2.0
/* RDMASTAT_CMD_MR_GET */
#include <linux/sched/signal.h>

#include "../mr.h"
#include "dump.h"

static int put_owner(struct sk_buff *msg, const struct rdma_restrack_entry *res)
{
	int err;

	if (rdma_is_kernel_res(res))
		return nla_put_string(msg, RDMASTAT_A_KERNEL_NAME, res->kern_name ?: "");

	rcu_read_lock();
	err = res->task ? genl_put_pid(msg, task_tgid(res->task)) : 0;
	rcu_read_unlock();
	return err;
}

static int put_counters(struct sk_buff *msg, const struct sk_buff *buffer)
{
	const struct nlattr *table, *entry, *name, *value;
	int rest;

	table = nla_find((void *)buffer->data, buffer->len, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return 0;

	nla_for_each_nested(entry, table, rest) {
		name = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		value = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		if (name && value && genl_put_counter(msg, nla_data(name), nla_get_u64(value)))
			return -EMSGSIZE;
	}
	return 0;
}

static int put_mr(const struct rdmastat_mr_view *view, void *data)
{
	struct genl_dump *dump = data;
	struct sk_buff *msg = dump->msg;
	void *record = genl_start_record(dump, view->account);
	int err;

	if (!record)
		return -EMSGSIZE;

	err = nla_put_u32(msg, RDMASTAT_A_ID, view->mr->res.id) ?:
	      put_owner(msg, &view->mr->res) ?:
	      nla_put_u64_64bit(msg, RDMASTAT_A_LENGTH, view->mr->length, RDMASTAT_A_PAD) ?:
	      put_counters(msg, view->table);
	return genl_end_record(dump, record, err);
}

int genl_dump_mrs(struct genl_dump *dump)
{
	return rdmastat_mrs_walk(dump->dev, dump->net, &dump->cursor->id, put_mr, dump);
}
