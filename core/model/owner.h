/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_OWNER_H
#define _RDMASTAT_MODEL_OWNER_H

#include <net/net_namespace.h>
#include <rdma/ib_verbs.h>

/**
 * struct rdmastat_owner - whose a resource is: a network namespace
 * @cookie: Names it for ever. We hold no reference on it.
 * @inode: Names it to users, until it has @exited.
 * @exited: It has, though some of its resources may live on.
 */
struct rdmastat_owner {
	u64 cookie;
	unsigned int inode;
	bool exited;
};

static inline struct rdmastat_owner rdmastat_owner_of_net(const struct net *net)
{
	return (struct rdmastat_owner){ .cookie = net->net_cookie, .inode = net->ns.inum };
}

struct net *rdmastat_owner_of_task(const struct ib_device *ibdev, struct task_struct *task,
				   struct rdmastat_owner *owner);
bool rdmastat_owner_visible(const struct rdmastat_owner *owner, const struct ib_device *ibdev,
			    const struct net *net);
bool rdmastat_is_host(const struct ib_device *ibdev, const struct net *net);
bool rdmastat_netns_isolated(void);

#endif
