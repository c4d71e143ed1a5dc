/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ADMIN_H
#define _RDMASTAT_ADMIN_H

#include <linux/netlink.h>

#include "port.h"

/*
 * Callers hold dev->provider_rwsem and, to change anything, dev->admin_lock.
 * Errors are those that ib_core gives in the same case.
 */
enum rdma_nl_counter_mode rdmastat_admin_get_mode(struct rdmastat_port *port,
						  struct rdmastat_auto_mode *mode);
int rdmastat_admin_set_auto(struct rdmastat_port *port,
			    struct rdmastat_auto_mode mode,
			    struct netlink_ext_ack *extack);
int rdmastat_admin_bind_new(struct rdmastat_port *port, u32 qpn, u32 *id,
			    struct netlink_ext_ack *extack);
int rdmastat_admin_bind(struct rdmastat_port *port, u32 qpn, u32 id,
			struct netlink_ext_ack *extack);
int rdmastat_admin_unbind(struct rdmastat_port *port, u32 qpn, u32 id,
			  struct netlink_ext_ack *extack);

#endif
