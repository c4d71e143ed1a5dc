// SPDX-License-Identifier: GPL-2.0
/* Hearing of network namespaces that exit. */
#include "hooks.h"

static void netns_exit(struct net *net)
{
	struct rdmastat_ref ref;
	unsigned long index;

	for (index = 0; rdmastat_device_get_next(&ref, &index); index++) {
		rdmastat_usages_netns_exited(&ref.dev->usages, net);
		rdmastat_device_put(&ref);
	}
}

static struct pernet_operations netns_ops = {
	.exit = netns_exit,
};

int rdmastat_hook_netns(void)
{
	return register_pernet_subsys(&netns_ops);
}

void rdmastat_unhook_netns(void)
{
	unregister_pernet_subsys(&netns_ops);
}
