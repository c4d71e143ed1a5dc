/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NETLINK_H
#define _RDMASTAT_NETLINK_H

#include <libmnl/libmnl.h>

#include "rdmastat.h"

/* netlink.c: one request at a time. */
struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags);
int netlink_talk(int protocol, mnl_cb_t on_reply, void *data);
const char *netlink_explain(int error);
const struct nlattr *netlink_find(const struct nlmsghdr *nlh, size_t offset, uint16_t type);
const struct nlattr *netlink_find_nested(const struct nlattr *nest, uint16_t type);

/* attributes.c */
void parse_record(const struct nlmsghdr *nlh, struct json_object *record);

/* nldev.c: all but the first return 0 or an errno. */
struct port_id {
	uint32_t index;
	uint32_t port;
};

/* Beside RDMA_COUNTER_MASK_*, in an auto mode. */
#define AUTO_OPTIONAL_COUNTERS	0x10000

struct json_object *nldev_devices(void);
int nldev_get_auto(struct port_id id, uint32_t *mode);
int nldev_set_auto(struct port_id id, uint32_t mode);
int nldev_get_optional(struct port_id id, struct json_object *supported,
		       struct json_object *enabled);
int nldev_set_optional(struct port_id id, struct json_object *enabled);

#endif
