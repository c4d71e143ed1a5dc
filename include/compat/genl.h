/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in generic netlink. */
#ifndef _RDMASTAT_COMPAT_GENL_H
#define _RDMASTAT_COMPAT_GENL_H

#include <compat/config.h>
#include <net/genetlink.h>

/* Groups once had the flags of commands. */
#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN	GENL_UNS_ADMIN_PERM
#endif

#ifdef HAVE_NETLINK_BROADCAST_FILTERED
#define COMPAT_GENL_FILTERS	true
#else
#define COMPAT_GENL_FILTERS	false
#endif

/* With COMPAT_GENL_FILTERS, this passes over those for whom @filter, given @net, is true. */
static inline void compat_genlmsg_multicast(const struct genl_family *family, struct net *net,
					    struct sk_buff *msg, unsigned int group, gfp_t gfp,
					    int (*filter)(struct sock *, struct sk_buff *, void *))
{
#ifdef HAVE_NETLINK_BROADCAST_FILTERED
	group += family->mcgrp_offset;
	NETLINK_CB(msg).dst_group = group;
	netlink_broadcast_filtered(net->genl_sock, msg, 0, group, gfp, filter, net);
#else
	genlmsg_multicast_netns(family, net, msg, 0, group, gfp);
#endif
}

#endif
