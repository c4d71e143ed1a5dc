/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_CHANGE_H
#define _RDMASTAT_GENL_CHANGE_H

#include <net/genetlink.h>

int rdmastat_genl_port_set(struct sk_buff *skb, struct genl_info *info);
int rdmastat_genl_dismiss(struct sk_buff *skb, struct genl_info *info);

#endif
