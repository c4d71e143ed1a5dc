// SPDX-License-Identifier: GPL-2.0
/* The provider registry: loading providers, and pairing them with devices. */
#include <compat/stack.h>

#include "hooks/hooks.h"
#include "lib/vet.h"
#include "model/direct_adopt.h"
#include "model/metering.h"
#include "model/vanished.h"
#include "providers.h"
#include "sysfs/counters.h"
#include "sysfs/files.h"

/* A provider that takes longer is stuck on firmware, and not worth waiting for. */
#define LOAD_TIME	(5 * HZ)

#define MIN_RETRY	(1UL * HZ)
#define MAX_RETRY	(60UL * HZ)

/*
 * Held for writing while a provider comes or goes. A device that does takes it for
 * reading, so that its firmware holds up no other, and devices_lock for the list.
 */
static DECLARE_RWSEM(registry_rwsem);
static DEFINE_MUTEX(devices_lock);
static const struct rdmastat_provider *providers[RDMASTAT_MAX_DRIVERS];
static LIST_HEAD(devices);
static DECLARE_BITMAP(loading, RDMASTAT_MAX_DRIVERS);

/* Only its provider knows what a link must not be asked, so this waits for that. */
static void prime_links(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	mutex_lock(&dev->base.lock);
	rdmastat_for_each_port(port, dev)
		rdmastat_link_prime(&port->link);
	mutex_unlock(&dev->base.lock);
}

static void stop_waiting_for(enum rdma_driver_id id)
{
	struct rdmastat_device *dev;

	mutex_lock(&devices_lock);
	list_for_each_entry(dev, &devices, base.provider.node) {
		if (dev->base.driver.driver_id != id)
			continue;
		WRITE_ONCE(dev->base.provider.ready_at, jiffies);
		prime_links(dev);
	}
	mutex_unlock(&devices_lock);
	rdmastat_index_changed();
}

/*
 * A provider cannot load before our init has returned, nor register while a
 * client callback waits for it, so loading is left to a work item.
 */
static void load_providers(struct work_struct *work)
{
	/* Our exit would wait for modprobe, and modprobe for our exit. */
	bool pinned = try_module_get(THIS_MODULE);
	unsigned int id;

	for_each_set_bit(id, loading, RDMASTAT_MAX_DRIVERS) {
		if (pinned)
			compat_request_module("rdmastat-driver-%u", id);
		clear_bit(id, loading);
		stop_waiting_for(id);
	}
	if (pinned)
		module_put(THIS_MODULE);
}

static DECLARE_WORK(load_work, load_providers);

/* The reason is copied, since it goes with the provider's module. */
static void note_decline(struct rdmastat_base *base, const char *reason, int err)
{
	struct rdmastat_provider_slot *slot = &base->provider;

	mutex_lock(&base->lock);
	strscpy(slot->declined, reason ?: "", sizeof(slot->declined));
	slot->decline_error = err;
	slot->retry_after = err ? clamp(2 * slot->retry_after, MIN_RETRY, MAX_RETRY) : 0;
	slot->retry_at = jiffies + slot->retry_after;
	mutex_unlock(&base->lock);
}

static int offer(struct ib_device *ibdev, const struct rdmastat_provider *provider,
		 struct rdmastat_attachment *attachment)
{
	int err = provider->attach(ibdev, attachment);

	if (err || !attachment->variant)
		return err;

	attachment->reason = rdmastat_vet_provider(attachment->variant);
	if (attachment->reason && provider->detach)
		provider->detach(attachment->priv);
	return attachment->reason ? -EINVAL : 0;
}

static void attach(struct rdmastat_device *dev, const struct rdmastat_provider *provider)
{
	struct rdmastat_attachment attachment = {};
	struct rdmastat_base *base = &dev->base;
	int err;

	err = offer(base->ibdev, provider, &attachment);
	if (err && err != base->provider.decline_error)
		dev_info(&base->ibdev->dev, "rdmastat: %s provider declines: %s (%pe)\n",
			 provider->name, attachment.reason, ERR_PTR(err));
	note_decline(base, err ? attachment.reason : NULL, err);
	if (err)
		return;

	rdmastat_device_begin_change(dev);
	rdmastat_device_add_provider(dev, attachment.variant ?: provider, &attachment);
	rdmastat_device_end_change(dev);

	if (attachment.direct && rdmastat_sets_in_hardware(&dev->sets)) {
		rdmastat_hook_direct(dev, attachment.direct);
		rdmastat_direct_set_provider(&dev->qps, &attachment);
	}
	if (rdmastat_sets_in_hardware(&dev->sets))
		rdmastat_metering_set_provider(&dev->qps, &attachment);
	rdmastat_files_add(dev);
	rdmastat_counters_add_files(dev);
	if (attachment.bonded)
		rdmastat_vanished_into_bond(base->ibdev);
	if (rdmastat_live(base))
		queue_work(rdmastat_wq, &dev->qps.rescan);
	dev_info(&base->ibdev->dev, "rdmastat: %s provider attached\n", provider->name);
}

static void detach(struct rdmastat_device *dev)
{
	const struct rdmastat_provider *provider = dev->base.provider.ops;

	rdmastat_counters_remove_files(dev);
	rdmastat_files_remove(dev);
	rdmastat_metering_set_provider(&dev->qps, NULL);
	rdmastat_direct_set_provider(&dev->qps, NULL);
	rdmastat_device_begin_change(dev);
	rdmastat_device_remove_provider(dev);
	rdmastat_device_end_change(dev);

	if (provider->detach)
		provider->detach(dev->base.provider.attachment.priv);
}

void rdmastat_providers_add_device(struct rdmastat_device *dev)
{
	enum rdma_driver_id id = dev->base.driver.driver_id;

	down_read(&registry_rwsem);
	mutex_lock(&devices_lock);
	list_add_tail(&dev->base.provider.node, &devices);
	mutex_unlock(&devices_lock);
	if (id < RDMASTAT_MAX_DRIVERS && providers[id]) {
		attach(dev, providers[id]);
		prime_links(dev);
	} else if (id < RDMASTAT_MAX_DRIVERS) {
		WRITE_ONCE(dev->base.provider.ready_at, jiffies + LOAD_TIME);
		set_bit(id, loading);
		queue_work(rdmastat_wq, &load_work);
	}
	up_read(&registry_rwsem);
}

/*
 * Offer a declined device again, between its add and its remove. A command that has
 * timed out may keep its slot, of which MANA has one, so that is not repeated.
 */
void rdmastat_providers_retry(struct rdmastat_device *dev)
{
	const struct rdmastat_provider_slot *slot = &dev->base.provider;
	int err;

	if (!READ_ONCE(slot->decline_error) || !down_read_trylock(&registry_rwsem))
		return;

	err = slot->decline_error;
	if (err && err != -EOPNOTSUPP && err != -ETIMEDOUT && time_after(jiffies, slot->retry_at))
		attach(dev, providers[dev->base.driver.driver_id]);
	up_read(&registry_rwsem);
}

void rdmastat_providers_remove_device(struct rdmastat_device *dev)
{
	down_read(&registry_rwsem);
	if (dev->base.provider.ops)
		detach(dev);
	mutex_lock(&devices_lock);
	list_del(&dev->base.provider.node);
	mutex_unlock(&devices_lock);
	up_read(&registry_rwsem);
}

/**
 * rdmastat_register_provider() - offer a provider its driver's devices
 * @provider: Must stay valid until it is unregistered.
 *
 * The devices that exist are offered before this returns, and others as they
 * appear.
 *
 * Context: Process context. May wait for firmware.
 * Return: 0, -EEXIST if the driver has a provider, or -EINVAL if @provider is
 * malformed; the kernel log then says how.
 */
int rdmastat_register_provider(const struct rdmastat_provider *provider)
{
	const char *fault = rdmastat_vet_provider(provider);
	struct rdmastat_device *dev;
	int err = 0;

	if (fault) {
		pr_err("rdmastat: provider %s is refused: %s\n", provider->name, fault);
		return -EINVAL;
	}

	down_write(&registry_rwsem);
	if (providers[provider->driver_id]) {
		err = -EEXIST;
	} else {
		providers[provider->driver_id] = provider;
		list_for_each_entry(dev, &devices, base.provider.node)
			if (dev->base.driver.driver_id == provider->driver_id)
				attach(dev, provider);
	}
	up_write(&registry_rwsem);
	return err;
}
EXPORT_SYMBOL_GPL(rdmastat_register_provider);

/**
 * rdmastat_unregister_provider() - detach a provider from all its devices
 * @provider: A registered provider.
 *
 * The devices are read through their driver from then on. On return no callback
 * is running, and the core has no pointer into @provider.
 *
 * Context: Process context. Waits for running queries.
 */
void rdmastat_unregister_provider(const struct rdmastat_provider *provider)
{
	struct rdmastat_device *dev;

	down_write(&registry_rwsem);
	providers[provider->driver_id] = NULL;
	list_for_each_entry(dev, &devices, base.provider.node) {
		if (dev->base.driver.driver_id != provider->driver_id)
			continue;
		if (dev->base.provider.ops)
			detach(dev);
		else
			note_decline(&dev->base, NULL, 0);
	}
	up_write(&registry_rwsem);
}
EXPORT_SYMBOL_GPL(rdmastat_unregister_provider);
