/* SPDX-License-Identifier: GPL-2.0 */
/*
 * rdmastat_gate.ko cannot be unloaded, so a newer core will meet an older gate:
 * nothing in this header may change.
 */
#ifndef _RDMASTAT_ATTACH_GATE_H
#define _RDMASTAT_ATTACH_GATE_H

#include <linux/netlink.h>

typedef int (*rdmastat_dump_fn)(struct sk_buff *msg, struct netlink_callback *cb);

/* The gate keeps the owner of a dump in this slot of cb->args. */
#define RDMASTAT_GATE_SLOT	5
#define RDMASTAT_GATE_STOCK	(-1L)
#define RDMASTAT_GATE_CTX_SIZE	(RDMASTAT_GATE_SLOT * sizeof(long))

int rdmastat_gate_dump(struct sk_buff *msg, struct netlink_callback *cb);
void rdmastat_gate_open(rdmastat_dump_fn ours, rdmastat_dump_fn stock);
void rdmastat_gate_close(void);
void rdmastat_gate_init_counter_lock(struct mutex *counter_lock);

/* Whether the handler has left a cursor, which must start with a non-zero long. */
static inline bool rdmastat_gate_started(const struct netlink_callback *cb)
{
	return cb->args[0];
}

/* For a handler that has written nothing: ib_core shall do this whole dump. */
static inline void rdmastat_gate_pass(struct netlink_callback *cb)
{
	cb->args[RDMASTAT_GATE_SLOT] = RDMASTAT_GATE_STOCK;
}

#endif
