/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_NETLINK_H
#define _RDMASTAT_SYS_NETLINK_H

#include <libmnl/libmnl.h>

#include "util/base.h"

/* One request at a time. */
struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags);
int netlink_talk(int protocol, mnl_cb_t on_reply, void *data);
const char *netlink_explain(int error);
const struct nlattr *netlink_find(const struct nlmsghdr *nlh, size_t offset, uint16_t type);
const struct nlattr *netlink_find_nested(const struct nlattr *nest, uint16_t type);

#endif
