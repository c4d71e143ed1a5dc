/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_DUMP_H
#define _RDMASTAT_GENL_DUMP_H

#include <net/genetlink.h>

#include "fill.h"

/**
 * struct rdmastat_genl_handler - one command
 * @refresh: Optional. Called for each device, before its first record.
 * @prepare: Copies one record.
 * @fill: Writes that.
 * @has_peers: What it shows depends on who the reader is.
 */
struct rdmastat_genl_handler {
	void (*refresh)(const struct rdmastat_view *view);
	rdmastat_snapshot_fn *prepare;
	rdmastat_genl_fill_fn *fill;
	bool has_peers;
};

int rdmastat_genl_start(struct netlink_callback *cb, const struct rdmastat_genl_handler *handler);
int rdmastat_genl_dump(struct sk_buff *msg, struct netlink_callback *cb,
		       const struct genl_family *family,
		       const struct rdmastat_genl_handler *handler);

static inline u8 rdmastat_genl_command(const struct netlink_callback *cb)
{
	return ((const struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

#endif
