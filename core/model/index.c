// SPDX-License-Identifier: GPL-2.0
/* Finding our devices by ib_core's index. */
#include "index.h"

#define READY_TIMEOUT	(2 * HZ)

static DEFINE_XARRAY(devices);
static DECLARE_WAIT_QUEUE_HEAD(waiters);
static bool is_open;

int rdmastat_index_add(struct rdmastat_device *dev)
{
	return xa_insert(&devices, dev->base.ibdev->index, dev, GFP_KERNEL);
}

/* On return nobody has a reference. */
void rdmastat_index_remove(struct rdmastat_device *dev)
{
	xa_erase(&devices, dev->base.ibdev->index);
	rdmastat_index_changed();
	synchronize_rcu();
	synchronize_srcu(&dev->srcu);
}

/* The devices that were there before us have all been added. */
void rdmastat_index_open(void)
{
	WRITE_ONCE(is_open, true);
	rdmastat_index_changed();
}

void rdmastat_index_changed(void)
{
	wake_up_all(&waiters);
}

static bool has_its_provider(const struct rdmastat_device *dev)
{
	return time_after_eq(jiffies, READ_ONCE(dev->base.provider.ready_at));
}

static bool ready(u32 index, bool changes)
{
	struct rdmastat_device *dev;
	bool ret;

	rcu_read_lock();
	dev = xa_load(&devices, index);
	if (dev)
		ret = rdmastat_serves(&dev->base, changes) && has_its_provider(dev);
	else
		ret = READ_ONCE(is_open);
	rcu_read_unlock();
	return ret;
}

static bool providers_ready(void)
{
	struct rdmastat_device *dev;
	unsigned long index;

	rcu_read_lock();
	xa_for_each(&devices, index, dev)
		if (!has_its_provider(dev))
			break;
	rcu_read_unlock();
	return !dev && READ_ONCE(is_open);
}

/*
 * Give a device that is being attached or detached, or whose provider is being
 * loaded, a moment to finish. A request that follows modprobe at once then gets
 * the same answer as a later one.
 */
void rdmastat_index_wait_ready(u32 index, bool changes)
{
	wait_event_killable_timeout(waiters, ready(index, changes), READY_TIMEOUT);
}

/* The same for a request about all devices, which skips those that are not live. */
void rdmastat_index_wait_providers(void)
{
	wait_event_killable_timeout(waiters, providers_ready(), READY_TIMEOUT);
}

/* Under RCU. @dev may be NULL. */
static void get_rcu(struct rdmastat_ref *ref, struct rdmastat_device *dev)
{
	ref->dev = dev;
	if (!dev)
		return;

	ref->srcu_index = srcu_read_lock(&dev->srcu);
	/* To sparse, this is a reference and not a lock. */
	__release(&dev->srcu);
}

/* Get the first device at or after *@index, and update that. */
bool rdmastat_device_get_next(struct rdmastat_ref *ref, unsigned long *index)
{
	rcu_read_lock();
	get_rcu(ref, xa_find(&devices, index, U32_MAX, XA_PRESENT));
	rcu_read_unlock();
	return ref->dev;
}

bool rdmastat_device_get(struct rdmastat_ref *ref, u32 index)
{
	rcu_read_lock();
	get_rcu(ref, xa_load(&devices, index));
	rcu_read_unlock();
	return ref->dev;
}

void rdmastat_device_put(struct rdmastat_ref *ref)
{
	if (!ref->dev)
		return;

	__acquire(&ref->dev->srcu);
	srcu_read_unlock(&ref->dev->srcu, ref->srcu_index);
	ref->dev = NULL;
}
