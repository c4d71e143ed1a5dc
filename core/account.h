/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ACCOUNT_H
#define _RDMASTAT_ACCOUNT_H

#include <net/net_namespace.h>

#include "device.h"

/**
 * struct rdmastat_share - one namespace's part of one port
 * @sets: Its sets.
 * @history: The totals of its released sets. Allocated with the first set.
 * @missed_binds: How many of its QPs have found no set.
 * @uncounted_qps: How many of those still exist, and still have none.
 * @has_been_read: One of its sets has, so that it has last good values.
 */
struct rdmastat_share {
	struct list_head sets;
	u64 *history;
	u64 missed_binds;
	unsigned int uncounted_qps;
	bool has_been_read;
};

/**
 * struct rdmastat_account - what one network namespace has used of one device
 * @cookie: Names the namespace for ever. We hold no reference on it.
 * @inode: Names it to users, until it is @gone.
 * @gone: It has exited, though some of its resources may live on.
 * @users: Records and sets, plus one until it is @gone.
 * @shares: By port number.
 */
struct rdmastat_account {
	u64 cookie;
	unsigned int inode;
	bool gone;
	unsigned int users;
	struct rdmastat_share shares[];
};

bool rdmastat_sees_everything(const struct rdmastat_device *dev,
			      const struct net *net);
bool rdmastat_sees(const struct rdmastat_device *dev, const struct net *net,
		   const struct rdmastat_account *account);
bool rdmastat_netns_gated(void);

struct rdmastat_account *rdmastat_account_find(struct rdmastat_device *dev,
					       const struct net *net);
struct rdmastat_account *
rdmastat_account_of_task(struct rdmastat_device *dev, struct task_struct *task);
void rdmastat_account_put(struct rdmastat_device *dev,
			  struct rdmastat_account *account);

static inline struct rdmastat_account *
rdmastat_account_of_owner(struct rdmastat_device *dev,
			  const struct rdma_restrack_entry *res)
{
	return rdmastat_account_of_task(dev, rdma_is_kernel_res(res) ? NULL : res->task);
}

static inline struct rdmastat_account *
rdmastat_account_get(struct rdmastat_account *account)
{
	if (account)
		account->users++;
	return account;
}

int rdmastat_accounts_init(struct rdmastat_device *dev);
void rdmastat_accounts_clear(struct rdmastat_device *dev);
void rdmastat_accounts_destroy(struct rdmastat_device *dev);
int rdmastat_netns_init(void);
void rdmastat_netns_exit(void);

#endif
