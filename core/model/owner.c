// SPDX-License-Identifier: GPL-2.0
/* Whose a resource is, and who may see it. */
#include <linux/cred.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>

#include "cgroup.h"
#include "owner.h"

static bool netns = true;
module_param(netns, bool, 0444);
MODULE_PARM_DESC(netns, "Show each network namespace only its own counts (default: 1)");

static bool jobs = true;
module_param(jobs, bool, 0444);
MODULE_PARM_DESC(jobs, "Count for the host's cgroups and kernel users too (default: 1)");

bool rdmastat_netns_isolated(void)
{
	return netns;
}

bool rdmastat_jobs_are_owners(void)
{
	return jobs;
}

bool rdmastat_sees_node(const struct net *net)
{
	return !netns || net_eq(net, &init_net);
}

/* Whether @net sees all of a device, as one does to which that is exclusive. */
bool rdmastat_is_host(const struct ib_device *ibdev, const struct net *net)
{
	return rdmastat_sees_node(net) || net_eq(net, rdmastat_host_of(ibdev));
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

/* With a reference. NULL if it has exited. */
struct net *rdmastat_get_net_by_cookie(u64 cookie)
{
	struct net *net, *found = NULL;

	rcu_read_lock();
	for_each_net_rcu(net) {
		if (net->net_cookie == cookie) {
			found = maybe_get_net(net);
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

struct rdmastat_owner rdmastat_owner_of_net(const struct net *net)
{
	return (struct rdmastat_owner){
		.kind = net_eq(net, &init_net) ? RDMASTAT_OWNER_HOST : RDMASTAT_OWNER_NETNS,
		.id = net->net_cookie,
		.cookie = net->net_cookie,
		.inode = net->ns.inum,
	};
}

/* A device that is exclusive to a namespace is all that one's. */
static bool splits_by_job(const struct net *host)
{
	return jobs && net_eq(host, &init_net);
}

/* On a device of @host. What @task makes is the host's if that is NULL, or has exited. */
struct rdmastat_creator rdmastat_creator_of_task(const struct net *host, struct task_struct *task)
{
	struct rdmastat_creator creator = { .owner = rdmastat_owner_of_net(host) };
	struct net *net = task ? get_creator_net(task) : NULL;

	if (!net)
		return creator;

	creator.task = task;
	if (!rdmastat_sees_node(net) && !net_eq(net, host)) {
		creator.owner = rdmastat_owner_of_net(net);
		creator.net = net;
		return creator;
	}
	put_net(net);

	creator.cgroup = splits_by_job(host) ? rdmastat_cgroup_get_job(task) : NULL;
	if (creator.cgroup) {
		creator.owner.kind = RDMASTAT_OWNER_CGROUP;
		creator.owner.id = cgroup_id(creator.cgroup);
	}
	return creator;
}

/* A provider may make a QP to learn where the driver counts those that are in no set. */
static bool is_part_of_stack(const struct ib_device *ibdev, const char *module)
{
	return !strcmp(module, "ib_core") || !strcmp(module, "ib_uverbs") ||
	       !strcmp(module, module_name(ibdev->ops.owner)) ||
	       str_has_prefix(module, KBUILD_MODNAME);
}

/* @module may be NULL. */
struct rdmastat_creator rdmastat_creator_of_module(const struct ib_device *ibdev,
						   const char *module)
{
	const struct net *host = rdmastat_host_of(ibdev);
	struct rdmastat_creator creator = { .owner = rdmastat_owner_of_net(host) };

	if (module && splits_by_job(host) && !is_part_of_stack(ibdev, module)) {
		creator.module = module;
		creator.owner.kind = RDMASTAT_OWNER_KERNEL;
		creator.owner.id = jhash(module, strlen(module), 0);
	}
	return creator;
}

static void identify_task(const struct rdmastat_creator *creator,
			  struct rdmastat_identity *identity)
{
	struct task_struct *leader, *task = creator->task;
	struct cgroup *job = creator->cgroup ?: rdmastat_cgroup_get_job(task);

	identity->uid = task_uid(task);
	/* Libraries name their threads. */
	rcu_read_lock();
	leader = pid_task(task_tgid(task), PIDTYPE_TGID) ?: task;
	get_task_comm(identity->comm, leader);
	rcu_read_unlock();

	if (job)
		cgroup_path(job, identity->name, sizeof(identity->name));
	if (job != creator->cgroup)
		cgroup_put(job);
}

/* With a reference. NULL for lack of memory. */
struct rdmastat_identity *rdmastat_identity_alloc(void)
{
	struct rdmastat_identity *identity = kzalloc(sizeof(*identity), GFP_NOIO);

	if (identity) {
		refcount_set(&identity->ref, 1);
		identity->uid = INVALID_UID;
	}
	return identity;
}

struct rdmastat_identity *rdmastat_creator_identify(const struct rdmastat_creator *creator)
{
	struct rdmastat_identity *identity = rdmastat_identity_alloc();

	if (!identity)
		return NULL;

	if (creator->module)
		strscpy(identity->name, creator->module, sizeof(identity->name));
	else
		identify_task(creator, identity);
	return identity;
}

void rdmastat_identity_put(struct rdmastat_identity *identity)
{
	if (identity && refcount_dec_and_test(&identity->ref))
		kfree(identity);
}

void rdmastat_creator_put(struct rdmastat_creator *creator)
{
	if (creator->net)
		put_net(creator->net);
	if (creator->cgroup)
		cgroup_put(creator->cgroup);
}
