/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_PORT_SET_H
#define _RDMASTAT_GENL_PORT_SET_H

#include <net/genetlink.h>

int rdmastat_genl_port_set(struct sk_buff *skb, struct genl_info *info);

#endif
