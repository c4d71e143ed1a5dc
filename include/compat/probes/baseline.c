// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_sysfs.h>
#include <rdma/ib_verbs.h>

static_assert(IS_ENABLED(CONFIG_INFINIBAND), "CONFIG_INFINIBAND is needed");
static_assert(IS_ENABLED(CONFIG_64BIT), "CONFIG_64BIT is needed");
static_assert(IS_ENABLED(CONFIG_KALLSYMS), "CONFIG_KALLSYMS is needed");
static_assert(IS_ENABLED(CONFIG_CGROUPS), "CONFIG_CGROUPS is needed");
static_assert(sizeof_field(struct rdma_hw_stats, is_disabled));
static_assert(sizeof_field(struct ib_device, ops.modify_hw_stat));
static_assert(sizeof_field(struct net, net_cookie));
