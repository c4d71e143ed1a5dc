// SPDX-License-Identifier: GPL-2.0
/* Network namespaces: whose a resource is, and who may see it. */
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "account.h"
#include "index.h"
#include "set.h"

static bool netns = true;
module_param(netns, bool, 0444);
MODULE_PARM_DESC(netns, "Show each network namespace only its own counts (default: 1)");

bool rdmastat_netns_gated(void)
{
	return netns;
}

/* The owner is the initial namespace, unless the device is exclusive to another. */
bool rdmastat_sees_everything(const struct rdmastat_device *dev,
			      const struct net *net)
{
	return !netns || net_eq(net, read_pnet(&dev->ibdev->coredev.rdma_net));
}

/* The one rule of who sees what. */
bool rdmastat_sees(const struct rdmastat_device *dev, const struct net *net,
		   const struct rdmastat_account *account)
{
	return rdmastat_sees_everything(dev, net) || account->cookie == net->net_cookie;
}

static struct rdmastat_account *account_alloc(const struct rdmastat_device *dev,
					      const struct net *net)
{
	struct rdmastat_account *account;
	u32 i;

	account = kzalloc(struct_size(account, shares, dev->num_ports), GFP_KERNEL);
	if (!account)
		return NULL;

	account->cookie = net->net_cookie;
	account->inode = net->ns.inum;
	account->users = 1;
	for (i = 0; i < dev->num_ports; i++)
		INIT_LIST_HEAD(&account->shares[i].sets);
	return account;
}

static void account_clear(const struct rdmastat_device *dev,
			  struct rdmastat_account *account)
{
	u32 i;

	for (i = 0; i < dev->num_ports; i++) {
		kfree(account->shares[i].history);
		account->shares[i].history = NULL;
		account->shares[i].missed_binds = 0;
		account->shares[i].has_been_read = false;
	}
}

static void account_free(const struct rdmastat_device *dev,
			 struct rdmastat_account *account)
{
	account_clear(dev, account);
	kfree(account);
}

void rdmastat_account_put(struct rdmastat_device *dev,
			  struct rdmastat_account *account)
{
	lockdep_assert_held(&dev->lock);

	if (!account || --account->users)
		return;
	xa_erase(&dev->accounts, account->cookie);
	account_free(dev, account);
}

/* Takes no reference. NULL if the namespace has never used the device, or is the host. */
struct rdmastat_account *rdmastat_account_find(struct rdmastat_device *dev,
					       const struct net *net)
{
	lockdep_assert_held(&dev->lock);

	return xa_load(&dev->accounts, net->net_cookie);
}

static struct rdmastat_account *account_open(struct rdmastat_device *dev,
					     const struct net *net)
{
	struct rdmastat_account *account = rdmastat_account_find(dev, net);

	if (account)
		return account;

	account = account_alloc(dev, net);
	if (!account)
		return NULL;

	if (xa_insert(&dev->accounts, account->cookie, account, GFP_KERNEL)) {
		account_free(dev, account);
		return NULL;
	}
	return account;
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

/* With a reference, or NULL for lack of memory. No task means the host. */
struct rdmastat_account *
rdmastat_account_of_task(struct rdmastat_device *dev, struct task_struct *task)
{
	struct rdmastat_account *account = dev->host;
	struct net *net = task ? get_creator_net(task) : NULL;

	lockdep_assert_held(&dev->lock);

	if (net) {
		/* Our reference keeps netns_exit() from missing a new account. */
		if (!rdmastat_sees_everything(dev, net))
			account = account_open(dev, net);
		put_net(net);
	}
	return rdmastat_account_get(account);
}

int rdmastat_accounts_init(struct rdmastat_device *dev)
{
	const struct net *owner = read_pnet(&dev->ibdev->coredev.rdma_net);

	xa_init(&dev->accounts);
	dev->host = account_alloc(dev, owner);
	return dev->host ? 0 : -ENOMEM;
}

/* Forget all totals, because the layout that gave them meaning is going. */
void rdmastat_accounts_clear(struct rdmastat_device *dev)
{
	struct rdmastat_account *account;
	unsigned long cookie;

	lockdep_assert_held(&dev->lock);

	xa_for_each(&dev->accounts, cookie, account)
		account_clear(dev, account);
	account_clear(dev, dev->host);
}

void rdmastat_accounts_destroy(struct rdmastat_device *dev)
{
	struct rdmastat_account *account;
	unsigned long cookie;

	xa_for_each(&dev->accounts, cookie, account)
		account_free(dev, account);
	xa_destroy(&dev->accounts);
	if (dev->host)
		account_free(dev, dev->host);
}

static void netns_exit(struct net *net)
{
	struct rdmastat_account *account;
	struct rdmastat_ref ref;
	unsigned long index;

	for (index = 0; rdmastat_device_get_next(&ref, &index); index++) {
		mutex_lock(&ref.dev->lock);
		account = rdmastat_account_find(ref.dev, net);
		if (account) {
			account->gone = true;
			rdmastat_sets_abandon(ref.dev, account);
			rdmastat_account_put(ref.dev, account);
		}
		mutex_unlock(&ref.dev->lock);
		rdmastat_device_put(&ref);
	}
}

static struct pernet_operations netns_ops = {
	.exit = netns_exit,
};

int rdmastat_netns_init(void)
{
	return register_pernet_subsys(&netns_ops);
}

void rdmastat_netns_exit(void)
{
	unregister_pernet_subsys(&netns_ops);
}
