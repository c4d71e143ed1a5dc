/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_FILL_H
#define _RDMASTAT_GENL_FILL_H

#include <net/netlink.h>

#include "../model/view.h"

int rdmastat_genl_put_head(struct sk_buff *msg, const struct ib_device *ibdev,
			   const struct rdmastat_record *record);
int rdmastat_genl_put_names(struct sk_buff *msg, const struct rdmastat_record *record);
int rdmastat_genl_put_kind(struct sk_buff *msg, const struct rdmastat_owner *owner);

/* Each writes one record, after the device and the owner. */
typedef int rdmastat_genl_fill_fn(struct sk_buff *msg, const struct rdmastat_record *record);

rdmastat_genl_fill_fn rdmastat_genl_fill_port;
rdmastat_genl_fill_fn rdmastat_genl_fill_link;
rdmastat_genl_fill_fn rdmastat_genl_fill_usage;
rdmastat_genl_fill_fn rdmastat_genl_fill_owner;
rdmastat_genl_fill_fn rdmastat_genl_fill_set;
rdmastat_genl_fill_fn rdmastat_genl_fill_mr;
rdmastat_genl_fill_fn rdmastat_genl_fill_flow;
rdmastat_genl_fill_fn rdmastat_genl_fill_status;

#endif
