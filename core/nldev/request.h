/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_REQUEST_H
#define _RDMASTAT_NLDEV_REQUEST_H

#include "handler.h"

/**
 * struct rdmastat_nldev_command - one STAT_* command
 * @handler: Its handler, if it has only one.
 * @choose: Else returns the handler for a request, or refuses it with an ERR_PTR().
 * @validation: How strictly ib_core parses it.
 * @changes: It changes settings.
 */
struct rdmastat_nldev_command {
	const struct rdmastat_nldev_handler *handler;
	const struct rdmastat_nldev_handler *(*choose)(struct rdmastat_request *req);
	unsigned int validation;
	bool changes;
};

int rdmastat_nldev_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack,
			const struct rdmastat_nldev_command *cmd);
int rdmastat_nldev_dumpit(struct sk_buff *msg, struct netlink_callback *cb,
			  const struct rdmastat_nldev_command *cmd);
void rdmastat_nldev_unloading(void);

#endif
