// SPDX-License-Identifier: GPL-2.0
/* Whose a resource is, and who may see it. */
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>

#include "owner.h"

static bool netns = true;
module_param(netns, bool, 0444);
MODULE_PARM_DESC(netns, "Show each network namespace only its own counts (default: 1)");

bool rdmastat_netns_isolated(void)
{
	return netns;
}

/* The host is the initial namespace, unless the device is exclusive to another. */
bool rdmastat_is_host(const struct ib_device *ibdev, const struct net *net)
{
	return !netns || net_eq(net, read_pnet(&ibdev->coredev.rdma_net));
}

/* The one rule of who sees what. */
bool rdmastat_owner_visible(const struct rdmastat_owner *owner, const struct ib_device *ibdev,
			    const struct net *net)
{
	return rdmastat_is_host(ibdev, net) || owner->cookie == net->net_cookie;
}

static struct net *get_task_net(struct task_struct *task)
{
	struct net *net = NULL;

	task_lock(task);
	if (task->nsproxy)
		net = get_net(task->nsproxy->net_ns);
	task_unlock(task);
	return net;
}

/* The creator may be a thread that has exited. Its process is the next best. */
static struct net *get_creator_net(struct task_struct *creator)
{
	struct net *net = get_task_net(creator);
	struct task_struct *leader;

	if (net)
		return net;

	rcu_read_lock();
	leader = pid_task(task_tgid(creator), PIDTYPE_TGID);
	if (leader)
		net = get_task_net(leader);
	rcu_read_unlock();
	return net;
}

/*
 * Returns NULL if what @task makes is the host's, as it is with no task. Otherwise
 * @owner cannot exit until the caller has put the namespace that this returns.
 */
struct net *rdmastat_owner_of_task(const struct ib_device *ibdev, struct task_struct *task,
				   struct rdmastat_owner *owner)
{
	struct net *net = task ? get_creator_net(task) : NULL;

	if (!net)
		return NULL;
	if (rdmastat_is_host(ibdev, net)) {
		put_net(net);
		return NULL;
	}
	*owner = rdmastat_owner_of_net(net);
	return net;
}
