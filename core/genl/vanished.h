/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_VANISHED_H
#define _RDMASTAT_GENL_VANISHED_H

#include <net/genetlink.h>

int rdmastat_genl_vanished(struct sk_buff *msg, struct netlink_callback *cb,
			   const struct genl_family *family);

#endif
