// SPDX-License-Identifier: GPL-2.0
#include <compat/stack.h>
#include <linux/completion.h>
#include <linux/module.h>

#include "attach.h"
#include "genl/commands.h"
#include "hooks/hooks.h"
#include "nldev/commands.h"
#include "nldev/request.h"

#define START_TIMEOUT	(5 * HZ)

struct workqueue_struct *rdmastat_wq;

static DECLARE_COMPLETION(started);
static int start_error;

/*
 * "rdma link add" runs modprobe with the netlink table locked, so init cannot
 * swap it. The swap comes first, so that ib_core binds nothing behind our back.
 */
static void start(struct work_struct *work)
{
	rdmastat_table_install(&rdmastat_nldev_ops);
	start_error = rdmastat_attach_init();
	if (start_error) {
		pr_err("rdmastat: cannot register with ib_core (%pe)\n",
		       ERR_PTR(start_error));
		rdmastat_table_restore();
	}
	complete(&started);
}

static DECLARE_WORK(start_work, start);

static int __init rdmastat_init(void)
{
	int err;

	if (rdmastat_ib_core_is_foreign()) {
		pr_err("rdmastat: built for the %s RDMA stack, which is not the one that is loaded: run \"dkms remove rdmastat/%s; dkms install rdmastat/%s\", or \"make install\"\n",
		       COMPAT_STACK, RDMASTAT_VERSION, RDMASTAT_VERSION);
		return -EOPNOTSUPP;
	}

	rdmastat_wq = alloc_workqueue("rdmastat", WQ_UNBOUND, 0);
	if (!rdmastat_wq)
		return -ENOMEM;

	err = rdmastat_qp_table_init();
	if (err)
		goto err_wq;
	err = rdmastat_hook_netns();
	if (err)
		goto err_qp_table;
	err = rdmastat_genl_init();
	if (err)
		goto err_netns;

	queue_work(rdmastat_wq, &start_work);
	if (!wait_for_completion_timeout(&started, START_TIMEOUT) || !start_error)
		return 0;

	err = start_error;
	rdmastat_genl_exit();
err_netns:
	rdmastat_unhook_netns();
err_qp_table:
	rdmastat_qp_table_exit();
err_wq:
	destroy_workqueue(rdmastat_wq);
	return err;
}

static void __exit rdmastat_exit(void)
{
	flush_work(&start_work);
	rdmastat_genl_exit();
	if (!start_error) {
		rdmastat_nldev_unloading();
		rdmastat_attach_exit();
		rdmastat_table_restore();
	}
	rdmastat_unhook_netns();
	destroy_workqueue(rdmastat_wq);
	rdmastat_qp_table_exit();
}

module_init(rdmastat_init);
module_exit(rdmastat_exit);

MODULE_DESCRIPTION("RDMA counters for ports, QP sets, MRs, flows and network namespaces");
MODULE_LICENSE("GPL");
MODULE_VERSION(RDMASTAT_VERSION);
MODULE_INFO(rdma_stack, COMPAT_STACK);
