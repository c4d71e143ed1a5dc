// SPDX-License-Identifier: GPL-2.0
/* RDMASTAT_CMD_SET_GET */
#include <linux/sched/signal.h>

#include "dump.h"

/* Auto mode groups by thread, and users know of processes. */
static int put_process(struct sk_buff *msg, const struct rdmastat_set *set)
{
	struct task_struct *task;
	int err;

	if (!(set->key.mode.mask & RDMA_COUNTER_MASK_PID))
		return 0;

	rcu_read_lock();
	task = pid_task(set->owner, PIDTYPE_PID);
	err = genl_put_pid(msg, task ? task_tgid(task) : set->owner);
	rcu_read_unlock();
	return err;
}

static int put_set(struct genl_dump *dump, const struct rdmastat_set *set)
{
	void *record = genl_start_record(dump, set->key.account);
	struct sk_buff *msg = dump->msg;

	if (!record)
		return -EMSGSIZE;
	return genl_end_record(dump, record,
			       nla_put_u32(msg, RDMASTAT_A_PORT, set->key.port->num) ?:
			       nla_put_u32(msg, RDMASTAT_A_ID, set->id) ?:
			       nla_put_u32(msg, RDMASTAT_A_QPS, set->num_qps) ?:
			       put_process(msg, set) ?:
			       genl_put_counters(msg, rdmastat_snapshot_set(set)));
}

static int dump_port(struct genl_dump *dump, struct rdmastat_port *port)
{
	struct genl_cursor *cursor = dump->cursor;
	struct rdmastat_set *set;
	int err;

	genl_refresh_once(dump, port);
	for (; cursor->id <= U32_MAX && (set = rdmastat_set_from(dump->dev, cursor->id));
	     cursor->id = set->id + 1UL) {
		if (set->key.port != port || !rdmastat_set_listed(set) ||
		    !rdmastat_sees(dump->dev, dump->net, set->key.account))
			continue;
		err = put_set(dump, set);
		if (err)
			return err;
	}
	return 0;
}

int genl_dump_sets(struct genl_dump *dump)
{
	return genl_visit_ports(dump, 1, dump_port);
}
