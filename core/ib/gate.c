// SPDX-License-Identifier: GPL-2.0
/*
 * A netlink socket keeps its dump function for as long as its owner likes, with
 * a reference on ib_core and none on us. So that function is in a module of its
 * own that has no exit, and imports nothing that would keep another loaded.
 */
#include <linux/module.h>
#include <linux/srcu.h>

#include "gate.h"

DEFINE_STATIC_SRCU(gate_srcu);

static rdmastat_dump_fn our_dump;
static rdmastat_dump_fn stock_dump;
/* Tells the dumps of one load of the core from those of the next. */
static long generation;

int rdmastat_gate_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	long *owner = &cb->args[RDMASTAT_GATE_SLOT];
	int index = srcu_read_lock(&gate_srcu);
	/* Pairs with rdmastat_gate_open(). */
	rdmastat_dump_fn dump = smp_load_acquire(&our_dump);
	int ret = -ESTALE;

	if (!*owner)
		*owner = dump ? generation : RDMASTAT_GATE_STOCK;
	if (dump && *owner == generation)
		ret = dump(msg, cb);
	srcu_read_unlock(&gate_srcu, index);

	if (*owner == RDMASTAT_GATE_STOCK)
		ret = READ_ONCE(stock_dump)(msg, cb);
	else if (ret == -ESTALE)
		NL_SET_ERR_MSG(cb->extack, "rdmastat was unloaded during the dump");
	if (ret == -EINVAL && cb->extack && !cb->extack->_msg)
		NL_SET_ERR_MSG(cb->extack, "No such RDMA device, or a malformed request");
	return ret;
}
EXPORT_SYMBOL_GPL(rdmastat_gate_dump);

void rdmastat_gate_open(rdmastat_dump_fn ours, rdmastat_dump_fn stock)
{
	generation++;
	WRITE_ONCE(stock_dump, stock);
	/* Whoever sees @ours sees its generation. */
	smp_store_release(&our_dump, ours);
}
EXPORT_SYMBOL_GPL(rdmastat_gate_open);

void rdmastat_gate_close(void)
{
	WRITE_ONCE(our_dump, NULL);
	synchronize_srcu(&gate_srcu);
}
EXPORT_SYMBOL_GPL(rdmastat_gate_close);

/* To lockdep, a lock belongs to the module that set it up, and ends with it. */
void rdmastat_gate_init_counter_lock(struct mutex *counter_lock)
{
	mutex_init(counter_lock);
}
EXPORT_SYMBOL_GPL(rdmastat_gate_init_counter_lock);

static int __init rdmastat_gate_init(void)
{
	return 0;
}

/* An init without an exit is what makes a module permanent. */
module_init(rdmastat_gate_init);

MODULE_DESCRIPTION("Permanent entry point of rdmastat's netlink dumps");
MODULE_LICENSE("GPL");
