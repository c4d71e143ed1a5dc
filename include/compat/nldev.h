/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in the nldev netlink protocol. */
#ifndef _RDMASTAT_COMPAT_NLDEV_H
#define _RDMASTAT_COMPAT_NLDEV_H

#include <compat/config.h>
#include <net/netlink.h>
#include <rdma/rdma_netlink.h>

/* Queries have been parsed liberally since the release that added MONITOR. */
#ifdef HAVE_NLDEV_MONITOR
#define COMPAT_NLDEV_GET_VALIDATION	NL_VALIDATE_LIBERAL
#else
#define COMPAT_NLDEV_GET_VALIDATION	NL_VALIDATE_STRICT
#endif

static inline bool compat_nldev_get_opcnt(struct nlattr **tb)
{
#ifdef HAVE_COUNTER_BIND_OPCNT
	const struct nlattr *attr = tb[RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED];

	return attr && nla_get_u8(attr);
#else
	return false;
#endif
}

static inline int compat_nldev_put_opcnt(struct sk_buff *msg, bool on)
{
#ifdef HAVE_COUNTER_BIND_OPCNT
	return nla_put_u8(msg, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, on);
#else
	return 0;
#endif
}

#endif
