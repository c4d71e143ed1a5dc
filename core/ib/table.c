// SPDX-License-Identifier: GPL-2.0
/* Standing in for ib_core's table of nldev commands. */
#include <compat/stack.h>
#include <compat/symbols.h>
#include <linux/module.h>
#include <net/netlink.h>

#include "table.h"

static const struct rdma_nl_cbs *stock_table;
static const struct nla_policy *stock_policy;
static struct rdma_nl_cbs table[RDMA_NLDEV_NUM_OPS];
static bool installed;

/* We import from ib_core, so it stays for as long as we do. */
static struct module *find_ib_core(void)
{
	struct kobject *kobj = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, "ib_core");
	struct module *ib_core;

	if (!kobj)
		return NULL;
	ib_core = container_of(kobj, struct module_kobject, kobj)->mod;
	kobject_put(kobj);
	return ib_core;
}

/* OFED came or went after we were built, so our headers describe other structs. */
bool rdmastat_ib_core_is_foreign(void)
{
	const struct module *ib_core = find_ib_core();

	return (ib_core && test_bit(TAINT_OOT_MODULE, &ib_core->taints)) != COMPAT_STACK_IS_OFED;
}

/* The size shows that ib_core was built from the same headers as we were. */
static const void *find_symbol_sized(const struct module *mod, const char *name,
				     size_t size)
{
	const struct elf64_sym *symbol = compat_module_symbol(mod, name);

	if (symbol && symbol->st_size == size)
		return (const void *)symbol->st_value;

	pr_warn("rdmastat: ib_core has no single %s of %zu bytes (is CONFIG_KALLSYMS_ALL set?)\n",
		name, size);
	return NULL;
}

static bool find_stock(void)
{
	struct module *ib_core = find_ib_core();

	if (!ib_core) {
		pr_warn("rdmastat: ib_core is not a module\n");
		return false;
	}
	stock_table = find_symbol_sized(ib_core, "nldev_cb_table", sizeof(table));
	stock_policy = find_symbol_sized(ib_core, "nldev_policy",
					 RDMA_NLDEV_ATTR_MAX * sizeof(*stock_policy));
	return stock_table && stock_policy;
}

/* The caller must hold none of our locks. */
int rdmastat_table_forward(struct sk_buff *skb, struct nlmsghdr *nlh,
			   struct netlink_ext_ack *extack)
{
	return stock_table[RDMA_NL_GET_OP(nlh->nlmsg_type)].doit(skb, nlh, extack);
}

/*
 * This waits for the device's users. Our exit would queue up behind it, and all
 * other requests behind that, so have rmmod refused meanwhile.
 */
static int dellink(struct sk_buff *skb, struct nlmsghdr *nlh,
		   struct netlink_ext_ack *extack)
{
	bool pinned = try_module_get(THIS_MODULE);
	int err = rdmastat_table_forward(skb, nlh, extack);

	if (pinned)
		module_put(THIS_MODULE);
	return err;
}

/* Waits for the requests that are using the old table. */
static void swap_table(const struct rdma_nl_cbs *new)
{
	rdma_nl_unregister(RDMA_NL_NLDEV);
	rdma_nl_register(RDMA_NL_NLDEV, new);
}

void rdmastat_table_install(const struct rdmastat_table_ops *ops)
{
	if (!find_stock()) {
		pr_warn("rdmastat: netlink stays with ib_core: no namespace views, and no binding of ours\n");
		return;
	}

	/* The copy has ib_core's flags, and with them its permission checks. */
	memcpy(table, stock_table, sizeof(table));
	table[RDMA_NLDEV_CMD_STAT_GET].doit = ops->get;
	table[RDMA_NLDEV_CMD_STAT_GET].dump = rdmastat_gate_dump;
	table[RDMA_NLDEV_CMD_STAT_GET_STATUS].doit = ops->get_status;
	table[RDMA_NLDEV_CMD_STAT_SET].doit = ops->set;
	table[RDMA_NLDEV_CMD_STAT_DEL].doit = ops->del;
	table[RDMA_NLDEV_CMD_DELLINK].doit = dellink;

	rdmastat_gate_open(ops->dump, stock_table[RDMA_NLDEV_CMD_STAT_GET].dump);
	swap_table(table);
	installed = true;
}

void rdmastat_table_restore(void)
{
	if (!installed)
		return;

	swap_table(stock_table);
	rdmastat_gate_close();
	/* A dump that we refused may not have copied our message yet. */
	synchronize_rcu_tasks();
	installed = false;
}

/* This does not change while we have a device. */
bool rdmastat_table_installed(void)
{
	return installed;
}

const struct nla_policy *rdmastat_table_policy(void)
{
	return stock_policy;
}
