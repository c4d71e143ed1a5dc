/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_HANDLER_H
#define _RDMASTAT_NLDEV_HANDLER_H

#include <net/netlink.h>
#include <rdma/rdma_netlink.h>

#include "../lib/refuse.h"
#include "../model/view.h"

/**
 * struct rdmastat_request - a parsed STAT_* request
 * @skb: The request.
 * @nlh: Its header.
 * @extack: For refusals.
 * @cb: For a dump, its state.
 * @msg: The reply. For a dump it exists already.
 * @view: The device, and the port if the request names one.
 * @attrs: The attributes that any handler looks at.
 * @opcnt: Whether it asks for optional counters in auto mode.
 */
struct rdmastat_request {
	struct sk_buff *skb;
	const struct nlmsghdr *nlh;
	struct netlink_ext_ack *extack;
	struct netlink_callback *cb;
	struct sk_buff *msg;
	struct rdmastat_view view;
	struct {
		const struct nlattr *dev_index, *port_index, *res, *mode, *mask;
		const struct nlattr *set_id, *qpn, *mrn, *hwcounters;
	} attrs;
	bool opcnt;
};

/**
 * struct rdmastat_nldev_handler - one kind of request
 * @answer: Writes the reply. It takes no lock.
 * @subject: ib_core answers in its place, on a device where this is left to that.
 * @needs_port: The request must name one.
 * @public: It changes nothing and gives no count, so ib_core may answer any namespace.
 */
struct rdmastat_nldev_handler {
	int (*answer)(struct rdmastat_request *req);
	enum { RDMASTAT_ABOUT_PORT, RDMASTAT_ABOUT_SETS, RDMASTAT_ABOUT_MRS } subject;
	bool needs_port;
	bool public;
};

extern const struct rdmastat_nldev_handler rdmastat_nldev_port, rdmastat_nldev_switches;
extern const struct rdmastat_nldev_handler rdmastat_nldev_set, rdmastat_nldev_sets;
extern const struct rdmastat_nldev_handler rdmastat_nldev_mr, rdmastat_nldev_mrs;
extern const struct rdmastat_nldev_handler rdmastat_nldev_mode;
extern const struct rdmastat_nldev_handler rdmastat_nldev_change, rdmastat_nldev_unbind;

#endif
