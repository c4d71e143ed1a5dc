/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_DEVICE_H
#define _RDMASTAT_MODEL_DEVICE_H

#include <linux/srcu.h>

#include "qp.h"

/**
 * struct rdmastat_device - an RDMA device that we serve
 * @base: What its parts share.
 * @srcu: Held by everyone who came through rdmastat_device_get().
 * @config_lock: Serialises changes of settings, of bindings by hand and of the provider.
 * @poll: Catches wraps, and tries again what has failed.
 * @events: Hears of links that drop and return.
 * @usages: Its owners.
 * @former_host: Who had it before it was moved here. That has exited, if there is one.
 * @sets: Its sets.
 * @qps: Its QPs.
 * @mrs: Its MRs, or NULL if they are left to ib_core.
 * @flows: Its flow counters, or NULL if it can have none.
 * @ports: By number.
 */
struct rdmastat_device {
	struct rdmastat_base base;
	struct srcu_struct srcu;
	struct mutex config_lock; /* see above */
	struct delayed_work poll;
	struct ib_event_handler events;
	struct rdmastat_usages usages;
	struct rdmastat_owner former_host;
	struct rdmastat_sets sets;
	struct rdmastat_qps qps;
	struct rdmastat_mrs *mrs;
	struct rdmastat_flows *flows;
	struct rdmastat_port ports[];
};

#define rdmastat_for_each_port(port, dev) \
	for (port = (dev)->ports; port < (dev)->ports + (dev)->base.num_ports; port++)

struct rdmastat_device *rdmastat_device_alloc(struct ib_device *ibdev);
void rdmastat_device_free(struct rdmastat_device *dev);
struct rdmastat_view rdmastat_device_view(struct rdmastat_device *dev, const struct net *net);

void rdmastat_device_begin_change(struct rdmastat_device *dev);
void rdmastat_device_add_provider(struct rdmastat_device *dev, const struct rdmastat_provider *ops,
				  const struct rdmastat_attachment *attachment);
void rdmastat_device_remove_provider(struct rdmastat_device *dev);
void rdmastat_device_end_change(struct rdmastat_device *dev);

#endif
