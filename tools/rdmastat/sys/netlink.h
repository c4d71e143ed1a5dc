/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_NETLINK_H
#define _RDMASTAT_SYS_NETLINK_H

#include <libmnl/libmnl.h>

#include "util/base.h"

struct netlink_family {
	uint16_t id;
	uint32_t last_attr;
};

/* One request at a time. */
struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags);
struct nlmsghdr *netlink_genl_request(uint16_t family, uint8_t version, uint8_t cmd,
				      uint16_t flags);
int netlink_find_family(const char *name, struct netlink_family *family);
int netlink_talk(int protocol, mnl_cb_t on_reply, void *data);
const char *netlink_explain(int error);
const struct nlattr *netlink_find(const struct nlmsghdr *nlh, size_t offset, uint16_t type);
const struct nlattr *netlink_find_nested(const struct nlattr *nest, uint16_t type);

#endif
