/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_REQUEST_H
#define _RDMASTAT_NLDEV_REQUEST_H

#include <net/netlink.h>
#include <rdma/rdma_netlink.h>

#include "../device.h"
#include "../refuse.h"

/**
 * struct nldev_request - a parsed STAT_* request, for a device that is live
 * @skb: The request.
 * @nlh: Its header.
 * @extack: For refusals.
 * @cb: For a dump, its state.
 * @msg: The reply. For a dump it exists already.
 * @net: Who asks.
 * @dev: The device, with its binding_rwsem held for a change, and else its provider_rwsem.
 * @port: The port, if the request names one.
 * @attrs: The attributes that any handler looks at.
 * @opcnt: Whether it asks for optional counters in auto mode.
 * @forward: Set by a handler to have ib_core answer instead.
 */
struct nldev_request {
	struct sk_buff *skb;
	const struct nlmsghdr *nlh;
	struct netlink_ext_ack *extack;
	struct netlink_callback *cb;
	struct sk_buff *msg;
	struct net *net;
	struct rdmastat_device *dev;
	struct rdmastat_port *port;
	struct {
		const struct nlattr *dev_index, *port_index, *res, *mode, *mask;
		const struct nlattr *set_id, *qpn, *mrn, *hwcounters;
	} attrs;
	bool opcnt;
	bool forward;
};

static inline int nldev_forward(struct nldev_request *req)
{
	req->forward = true;
	return 0;
}

static inline int nldev_needs_port(struct nldev_request *req)
{
	return refuse(req->extack, -EINVAL, "A port index is required");
}

/* reply.c */
int nldev_start_reply(struct nldev_request *req, int cmd);
int nldev_dump_table(struct nldev_request *req, int type,
		     int (*put_entries)(struct nldev_request *req));
int nldev_put_values(struct sk_buff *msg, const struct rdma_hw_stats *stats);

/* port.c */
int nldev_port_get(struct nldev_request *req);
int nldev_port_get_status(struct nldev_request *req);

/* sets.c */
int nldev_set_get(struct nldev_request *req);
int nldev_sets_dump(struct nldev_request *req);
int nldev_mode_get(struct nldev_request *req);

/* mr.c */
int nldev_mr_get(struct nldev_request *req);
int nldev_mrs_dump(struct nldev_request *req);

/* change.c */
int nldev_change(struct nldev_request *req);
int nldev_unbind(struct nldev_request *req);

#endif
