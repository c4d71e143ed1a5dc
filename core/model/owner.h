/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_OWNER_H
#define _RDMASTAT_MODEL_OWNER_H

#include <net/net_namespace.h>
#include <rdma/ib_verbs.h>
#include <uapi/rdmastat.h>

/**
 * struct rdmastat_owner - whose a resource is
 * @id: Names it for ever, among its @kind.
 * @cookie: Of the network namespace that it is, or is in. We hold no reference on that.
 * @inode: Of the same, which it names to users for as long as that lives.
 * @kind: An RDMASTAT_OWNER_* value.
 * @exited: It has, though some of its resources may live on.
 */
struct rdmastat_owner {
	u64 id;
	u64 cookie;
	unsigned int inode;
	u8 kind;
	bool exited;
};

/**
 * struct rdmastat_identity - what people know an owner by, from its first resource
 * @ref: Its usage, and its records of failures.
 * @uid: The user who made that, or INVALID_UID for the kernel.
 * @comm: The command that did.
 * @name: The path of its job's cgroup, or the name of its module. It may be empty.
 */
struct rdmastat_identity {
	refcount_t ref;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	char name[488];
};

/**
 * struct rdmastat_creator - who is making a resource
 * @owner: Whose that will be.
 * @task: The thread, or NULL.
 * @module: Else the kernel's user, or NULL.
 * @net: A reference that keeps @owner from exiting, if it is a namespace.
 * @cgroup: A reference on @owner, if it is a cgroup.
 */
struct rdmastat_creator {
	struct rdmastat_owner owner;
	struct task_struct *task;
	const char *module;
	struct net *net;
	struct cgroup *cgroup;
};

/* Jobs and kernel users are parts of the host's namespace, which stock does not tell apart. */
static inline bool rdmastat_owner_is_job(const struct rdmastat_owner *owner)
{
	return owner->kind == RDMASTAT_OWNER_CGROUP || owner->kind == RDMASTAT_OWNER_KERNEL;
}

static inline bool rdmastat_same_owner(const struct rdmastat_owner *a,
				       const struct rdmastat_owner *b)
{
	return a->kind == b->kind && a->id == b->id;
}

static inline struct net *rdmastat_host_of(const struct ib_device *ibdev)
{
	return read_pnet(&ibdev->coredev.rdma_net);
}

struct net *rdmastat_get_net_by_cookie(u64 cookie);
struct rdmastat_owner rdmastat_owner_of_net(const struct net *net);
struct rdmastat_creator rdmastat_creator_of_task(const struct net *host, struct task_struct *task);
struct rdmastat_creator rdmastat_creator_of_module(const struct ib_device *ibdev,
						   const char *module);
struct rdmastat_identity *rdmastat_creator_identify(const struct rdmastat_creator *creator);
struct rdmastat_identity *rdmastat_identity_alloc(void);
void rdmastat_identity_put(struct rdmastat_identity *identity);
void rdmastat_creator_put(struct rdmastat_creator *creator);

bool rdmastat_sees_node(const struct net *net);
bool rdmastat_is_host(const struct ib_device *ibdev, const struct net *net);
bool rdmastat_owner_visible(const struct rdmastat_owner *owner, const struct ib_device *ibdev,
			    const struct net *net);
bool rdmastat_netns_isolated(void);
bool rdmastat_jobs_are_owners(void);

#endif
