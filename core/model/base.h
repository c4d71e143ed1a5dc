/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, outermost first:
 *
 *   ib_core's nldev semaphore and devices_rwsem; the provider registry; a kernfs
 *	reference; stats->lock, counter->lock or link->files_lock
 *   dev->config_lock
 *   base->provider.rwsem; or meters->switch_lock, then meters->rules_lock
 *   qp->lock (struct rdmastat_qp)
 *   direct->rwsem
 *   one driver_lock: of a port, a set or a flow counter; or a default set's lock
 *   base->lock, ib_core's port_counter->lock, or the driver's own locks
 */
#ifndef _RDMASTAT_MODEL_BASE_H
#define _RDMASTAT_MODEL_BASE_H

#include <linux/rwsem.h>
#include <rdmastat/provider.h>
#include <uapi/rdmastat.h>

#include "../lib/query.h"

/* A draining device waits for verbs, which may take long, and is read meanwhile. */
enum rdmastat_state {
	RDMASTAT_OPENING,
	RDMASTAT_LIVE,
	RDMASTAT_DRAINING,
	RDMASTAT_CLOSING,
};

/**
 * struct rdmastat_provider_slot - a device's provider
 * @rwsem: Held for writing while @ops, and with it the layouts, change. Queries
 *	do not take it: the scheduler is paused instead. Nobody waits long for
 *	firmware under it without dev->config_lock, which a writer takes first.
 * @ops: NULL if everything is read through the driver.
 * @attachment: What @ops said of the device.
 * @declined: Why the provider did not take it, if one is loaded. Under base->lock.
 * @decline_error: The errno for that.
 * @retry_at: When to offer it again, in jiffies, if it may do better then.
 * @retry_after: How long the last pause before that was.
 * @faults: RDMASTAT_FAULT_* bits that last only as long as the provider.
 * @ready_at: Until then, in jiffies, a provider that is loading is worth waiting for.
 * @node: In the provider registry.
 */
struct rdmastat_provider_slot {
	struct rw_semaphore rwsem;
	const struct rdmastat_provider *ops;
	struct rdmastat_attachment attachment;
	char declined[128];
	int decline_error;
	unsigned long retry_at;
	unsigned long retry_after;
	atomic_t faults;
	unsigned long ready_at;
	struct list_head node;
};

/**
 * struct rdmastat_bell - says that some QP of a device may have failed
 * @rises: How often a counter of failures has risen. It serves as a clock. Under base->lock.
 * @rung: Something has happened since the QPs were last gone through.
 * @work: Does that: see watch.c.
 * @qps: For @work.
 */
struct rdmastat_bell {
	u32 rises;
	atomic_t rung;
	struct delayed_work work;
	struct rdmastat_qps *qps;
};

/**
 * struct rdmastat_base - what all the parts of a device share
 * @driver: The ops of @ibdev, from before we wrapped any.
 * @ibdev: The device.
 * @num_ports: How many ports it has, with the device itself as port 0.
 * @state: Settings change, and QPs are bound, only while it is live.
 * @faults: RDMASTAT_FAULT_* bits, for what has gone wrong and stays so.
 * @gap_ms: The longest time, between two loads, that was too long for no wrap to be missed.
 * @resets: How often its function has lost its RDMA device, and got one again.
 * @reset_at: When it last lost one, in real time.
 * @is_back: It has just got one, and no provider has seen that yet.
 * @bonded: As its last provider said.
 * @lock: Protects all totals, queries and sets, and the links of QPs: one lock, so
 *	that a sum is atomic. It is never held across a wait for firmware. Storage needs
 *	it to reconnect, so what may be allocated under it is GFP_NOIO.
 * @scheduler: Runs queries.
 * @provider: Says what they are.
 * @bell: Rung by their results.
 */
struct rdmastat_base {
	typeof_member(struct ib_device, ops) driver;
	struct ib_device *ibdev;
	u32 num_ports;
	enum rdmastat_state state;
	atomic_t faults;
	u64 gap_ms;
	u32 resets;
	ktime_t reset_at;
	bool is_back;
	bool bonded;
	struct mutex lock; /* see above */
	struct rdmastat_scheduler scheduler;
	struct rdmastat_provider_slot provider;
	struct rdmastat_bell bell;
};

/* For all work but queries. */
extern struct workqueue_struct *rdmastat_wq;

static inline bool rdmastat_live(const struct rdmastat_base *base)
{
	return READ_ONCE(base->state) == RDMASTAT_LIVE;
}

/* Whether netlink may read it or, with @changes, change it. */
static inline bool rdmastat_serves(const struct rdmastat_base *base, bool changes)
{
	enum rdmastat_state state = READ_ONCE(base->state);

	return state == RDMASTAT_LIVE || (state == RDMASTAT_DRAINING && !changes);
}

static inline bool rdmastat_closing(const struct rdmastat_base *base)
{
	return READ_ONCE(base->state) > RDMASTAT_LIVE;
}

static inline bool rdmastat_is_port(const struct rdmastat_base *base, u32 num)
{
	return num && num < base->num_ports;
}

/* Whether a query, which keeps the provider in place, may ask the driver. */
static inline int rdmastat_admit(const struct rdmastat_base *base)
{
	const struct rdmastat_attachment *attachment = &base->provider.attachment;

	if (!base->provider.ops || !attachment->admit)
		return 0;
	return attachment->admit(attachment->priv, READ_ONCE(base->scheduler.timeouts));
}

/* The name of its PCI function or subfunction, or NULL for a device that is software. */
static inline const char *rdmastat_function_of(const struct ib_device *ibdev)
{
	return ibdev->dev.parent ? dev_name(ibdev->dev.parent) : NULL;
}

static inline void rdmastat_fault(struct rdmastat_base *base, u32 fault)
{
	atomic_or(fault, &base->faults);
}

#endif
