/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first fields of structs that are private to ib_core. No probe can see
 * them, so core/attach checks what it finds at run time before it trusts them.
 */
#ifndef _RDMASTAT_COMPAT_IB_CORE_H
#define _RDMASTAT_COMPAT_IB_CORE_H

#include <linux/kobject.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

struct compat_hw_stats_port_data {
	struct rdma_hw_stats *stats;
};

struct compat_hw_stats_device_data {
	struct attribute_group group;
	struct rdma_hw_stats *stats;
};

struct compat_ib_port {
	struct kobject kobj;
	struct ib_device *ibdev;
	void *gid_attr_group;
	struct compat_hw_stats_port_data *hw_stats_data;
};

struct compat_uqp_object {
	struct ib_uobject uobject;
};

/* This one is whole, as ib_device.res is an array of them. */
struct compat_restrack_root {
	struct xarray xa;
	u32 next_id;
};

/* Exported, but declared in ib_core's private headers. */
void rdma_restrack_new(struct rdma_restrack_entry *res, enum rdma_restrack_type type);
void rdma_restrack_parent_name(struct rdma_restrack_entry *dst,
			       const struct rdma_restrack_entry *parent);
void rdma_restrack_add(struct rdma_restrack_entry *res);
void rdma_restrack_del(struct rdma_restrack_entry *res);
int ib_port_register_client_groups(struct ib_device *ibdev, u32 port_num,
				   const struct attribute_group **groups);
void ib_port_unregister_client_groups(struct ib_device *ibdev, u32 port_num,
				      const struct attribute_group **groups);

#endif
