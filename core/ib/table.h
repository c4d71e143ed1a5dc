/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_TABLE_H
#define _RDMASTAT_IB_TABLE_H

#include <rdma/rdma_netlink.h>

#include "gate.h"

typedef int (*rdmastat_doit_fn)(struct sk_buff *skb, struct nlmsghdr *nlh,
				struct netlink_ext_ack *extack);

struct rdmastat_table_ops {
	rdmastat_doit_fn get, get_status, set, del;
	rdmastat_dump_fn dump;
};

bool rdmastat_ib_core_is_foreign(void);
void rdmastat_table_install(const struct rdmastat_table_ops *ops);
void rdmastat_table_restore(void);
bool rdmastat_table_installed(void);
const struct nla_policy *rdmastat_table_policy(void);
int rdmastat_table_forward(struct sk_buff *skb, struct nlmsghdr *nlh,
			   struct netlink_ext_ack *extack);

#endif
