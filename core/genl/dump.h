/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_DUMP_H
#define _RDMASTAT_GENL_DUMP_H

#include <net/genetlink.h>

#include "../snapshot.h"

/**
 * struct genl_cursor - where a dump goes on.
 * @began: When it did. The rest starts afresh at each device.
 * @dev_index: The device.
 * @id: The next namespace, set, MR or flow counter.
 * @port: The port.
 * @refreshed: The values of the device, or of @port, have been refreshed.
 */
struct genl_cursor {
	ktime_t began;
	unsigned long dev_index;
	unsigned long id;
	u32 port;
	bool refreshed;
};

/* One call of a dump, at a live device whose provider_rwsem is held. */
struct genl_dump {
	struct sk_buff *msg;
	struct netlink_callback *cb;
	struct genl_cursor *cursor;
	struct net *net;
	struct rdmastat_device *dev;
	struct rdmastat_reader reader;
};

typedef int (*genl_port_visitor)(struct genl_dump *dump, struct rdmastat_port *port);
typedef int (*genl_device_visitor)(struct genl_dump *dump);

/* family.c: a record is one message. Pass genl_end_record() what went wrong. */
void *genl_start_record(struct genl_dump *dump, const struct rdmastat_account *account);
int genl_end_record(struct genl_dump *dump, void *record, int err);
int genl_put_counter(struct sk_buff *msg, const char *name, u64 value);
int genl_put_counters(struct sk_buff *msg, struct rdma_hw_stats *stats);
int genl_put_pid(struct sk_buff *msg, struct pid *pid);
void genl_refresh_once(struct genl_dump *dump, struct rdmastat_port *port);
int genl_visit_ports(struct genl_dump *dump, u32 first, genl_port_visitor dump_port);

/* Each returns -EMSGSIZE if the device has more. */
int genl_dump_namespaces(struct genl_dump *dump);
int genl_dump_ports(struct genl_dump *dump);
int genl_dump_sets(struct genl_dump *dump);
int genl_dump_status(struct genl_dump *dump);
int genl_dump_mrs(struct genl_dump *dump);
int genl_dump_flows(struct genl_dump *dump);

#endif
