/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, outermost first:
 *
 *   ib_core: nldev semaphore, devices_rwsem
 *   the provider registry
 *   ib_core: kernfs reference, stats->lock or counter->lock
 *   dev->binding_rwsem
 *   dev->provider_rwsem
 *   dev->admin_lock
 *   qp->lock (struct rdmastat_qp)
 *   queue.pace_lock
 *   port->driver_lock, set->driver_lock or a flow counter's read_lock
 *   dev->lock, ib_core's port_counter->lock, or the driver's own locks
 */
#ifndef _RDMASTAT_DEVICE_H
#define _RDMASTAT_DEVICE_H

#include <linux/hashtable.h>
#include <linux/rbtree.h>
#include <linux/rhashtable-types.h>
#include <linux/rwsem.h>
#include <linux/srcu.h>
#include <linux/xarray.h>
#include <uapi/rdmastat.h>

#include "port.h"

enum rdmastat_device_state {
	RDMASTAT_OPENING,
	RDMASTAT_LIVE,
	RDMASTAT_CLOSING,
};

enum rdmastat_sets {
	RDMASTAT_SETS_NONE,
	RDMASTAT_SETS_HARDWARE,
	RDMASTAT_SETS_SOFTWARE,
};

/**
 * struct rdmastat_retention - sets that are not to be freed yet
 * @users: QPs whose destroy may have seen one of @sets.
 * @sets: Those that such QPs were moved from or to.
 */
struct rdmastat_retention {
	unsigned int users;
	struct list_head sets;
};

/**
 * struct rdmastat_device - an RDMA device that we serve
 * @driver: The ops of @ibdev, from before we wrapped any.
 * @ibdev: The device.
 * @srcu: Held by everyone who came through rdmastat_device_get().
 * @state: Netlink serves, and QPs are bound, only while it is live.
 * @node: In the provider registry.
 * @provider_rwsem: Held for writing while @provider, and with it the layouts,
 *	change. Queries do not take it: the queue is paused instead.
 * @binding_rwsem: Held for writing then too. Those who wait for firmware take this
 *	one instead, so that a waiting writer does not hold up readers.
 * @provider: NULL if everything is read through the driver.
 * @attachment: What @provider said of the device.
 * @declined: Why the provider did not take it, if one is loaded. Under @lock.
 * @decline_error: The errno for that.
 * @on_demand: The last provider wanted no polling.
 * @faults: RDMASTAT_FAULT_* bits, for what has gone wrong and stays so.
 * @admin_lock: Serialises changes of settings and bindings from netlink.
 * @lock: Protects all values, sources, sets, accounts and records. It is never
 *	held across a call that can wait for firmware.
 * @queue: Runs queries.
 * @poll: Catches wraps, and retries the release of sets.
 * @take_in: Binds the QPs that are older than our sets.
 * @owns_binding: If not, sets are left to ib_core, and so are the requests that
 *	involve them.
 * @sets_kind: What sets the device has.
 * @sets_by_provider: The provider reads them, and not the driver.
 * @sets: The sets that have an id, by id.
 * @keyed_sets: The sets that are chosen automatically, by key.
 * @num_sets: How many sets exist, in any state.
 * @set_ids: The ids of software sets.
 * @user_retention: For QPs that have a uobject.
 * @kernel_retention: For the others: the kernel's own, and XRC targets.
 * @qps: All our QP records.
 * @tracks_mrs: If not, MRs are left to ib_core.
 * @mrs: Our MR records, by address.
 * @mr_list: The same.
 * @flows: The flow counter objects, and their flows.
 * @host: The account of the namespace that owns the device.
 * @accounts: Those of other namespaces, by cookie.
 * @missed_binds: How many QPs found no set.
 * @blind: We ran out of memory before we knew whose QP we missed.
 * @num_ports: The length of @ports.
 * @ports: By number.
 */
struct rdmastat_device {
	typeof_member(struct ib_device, ops) driver;
	struct ib_device *ibdev;
	struct srcu_struct srcu;
	enum rdmastat_device_state state;
	struct list_head node;

	struct rw_semaphore provider_rwsem;
	struct rw_semaphore binding_rwsem;
	const struct rdmastat_provider *provider;
	struct rdmastat_attachment attachment;
	char declined[128];
	int decline_error;
	bool on_demand;
	atomic_t faults;

	struct mutex admin_lock; /* see above */
	struct mutex lock; /* see above */
	struct rdmastat_queue queue;
	struct delayed_work poll;
	struct work_struct take_in;

	bool owns_binding;
	enum rdmastat_sets sets_kind;
	bool sets_by_provider;
	struct rb_root sets;
	DECLARE_HASHTABLE(keyed_sets, 10);
	unsigned int num_sets;
	struct ida set_ids;
	struct rdmastat_retention user_retention;
	struct rdmastat_retention kernel_retention;
	struct list_head qps;
	bool tracks_mrs;
	struct rhashtable mrs;
	struct list_head mr_list;
	struct rdmastat_flows *flows;
	struct rdmastat_account *host;
	struct xarray accounts;
	u64 missed_binds;
	bool blind;

	u32 num_ports;
	struct rdmastat_port ports[];
};

#define rdmastat_for_each_port(port, dev) \
	for (port = (dev)->ports; port < (dev)->ports + (dev)->num_ports; port++)

static inline bool rdmastat_device_live(const struct rdmastat_device *dev)
{
	return READ_ONCE(dev->state) == RDMASTAT_LIVE;
}

static inline void rdmastat_device_fault(struct rdmastat_device *dev, u32 fault)
{
	atomic_or(fault, &dev->faults);
}

/* NULL unless @num is a real port. */
static inline struct rdmastat_port *
rdmastat_device_port(struct rdmastat_device *dev, u32 num)
{
	return num && num < dev->num_ports ? &dev->ports[num] : NULL;
}

extern struct workqueue_struct *rdmastat_wq;

int rdmastat_devices_start(void);
void rdmastat_devices_stop(void);

#endif
