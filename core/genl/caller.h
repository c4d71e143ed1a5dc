/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_CALLER_H
#define _RDMASTAT_GENL_CALLER_H

#include <net/genetlink.h>

int rdmastat_genl_caller(struct sk_buff *msg, struct netlink_callback *cb,
			 const struct genl_family *family);

#endif
