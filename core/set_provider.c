// SPDX-License-Identifier: GPL-2.0
/*
 * What becomes of sets when a provider comes or goes. Hardware sets stay, and
 * are read another way. Software sets exist only with their provider. Callers
 * hold both of the device's rwsems for writing, and have paused the queue.
 */
#include "attach/hooks.h"
#include "qp.h"
#include "set.h"

static int describe_hardware_sets(struct rdmastat_port *port,
				  const struct rdmastat_family *family)
{
	struct rdmastat_layout *layout;
	unsigned int i;

	if (!port->set_layout)
		port->set_layout = rdmastat_layout_alloc(port->books.scratch, 0);
	layout = port->set_layout;
	if (!layout)
		return -ENOMEM;

	rdmastat_layout_add_family(layout, family, port->dev->attachment.features);
	for (i = 0; i < layout->num; i++)
		if (!layout->slots[i].family && !rdmastat_layout_optional(layout, i))
			layout->slots[i].absent = true;
	return 0;
}

static int describe_software_sets(struct rdmastat_port *port,
				  const struct rdmastat_family *family)
{
	port->set_layout = rdmastat_layout_alloc(NULL, family->num_counters);
	if (!port->set_layout)
		return -ENOMEM;

	rdmastat_layout_add_family(port->set_layout, family,
				   port->dev->attachment.features);
	return 0;
}

static void forget_description(struct rdmastat_port *port)
{
	if (port->dev->sets_kind != RDMASTAT_SETS_HARDWARE) {
		rdmastat_layout_free(port->set_layout);
		port->set_layout = NULL;
		port->set_layout_exact = false;
	} else if (port->set_layout) {
		rdmastat_layout_remove_families(port->set_layout);
	}
}

static int describe_sets(struct rdmastat_device *dev,
			 const struct rdmastat_set_ops *ops)
{
	struct rdmastat_port *port;
	int err;

	rdmastat_for_each_port(port, dev) {
		if (!port->num)
			continue;

		err = ops->create ? describe_software_sets(port, ops->family) :
				    describe_hardware_sets(port, ops->family);
		if (err)
			return err;
		port->set_layout_exact = true;
	}
	return 0;
}

void rdmastat_sets_add_provider(struct rdmastat_device *dev)
{
	const struct rdmastat_set_ops *ops = dev->provider->sets;
	bool hardware = dev->sets_kind == RDMASTAT_SETS_HARDWARE;
	struct rdmastat_port *port;

	if (!ops || !dev->owns_binding || hardware != !ops->create)
		return;

	mutex_lock(&dev->lock);
	if (describe_sets(dev, ops)) {
		rdmastat_device_fault(dev, RDMASTAT_FAULT_NO_MEMORY);
		rdmastat_for_each_port(port, dev)
			forget_description(port);
	} else {
		dev->sets_by_provider = true;
		if (!hardware) {
			dev->sets_kind = RDMASTAT_SETS_SOFTWARE;
			rdmastat_hook_qps(dev);
		}
	}
	mutex_unlock(&dev->lock);
}

static void release_software_sets(struct rdmastat_device *dev)
{
	struct rdmastat_account *account;
	struct rdmastat_port *port;
	unsigned long cookie;

	rdmastat_qps_unlink(dev);
	xa_for_each(&dev->accounts, cookie, account)
		rdmastat_sets_abandon(dev, account);
	dev->sets_kind = RDMASTAT_SETS_NONE;

	mutex_unlock(&dev->lock);
	synchronize_rcu();
	mutex_lock(&dev->lock);

	rdmastat_for_each_port(port, dev)
		while (!list_empty(&port->sets))
			rdmastat_set_release(list_first_entry(&port->sets,
							      struct rdmastat_set,
							      port_node));
	rdmastat_accounts_clear(dev);
}

void rdmastat_sets_remove_provider(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	mutex_lock(&dev->lock);
	if (dev->sets_kind == RDMASTAT_SETS_SOFTWARE)
		release_software_sets(dev);
	rdmastat_for_each_port(port, dev)
		forget_description(port);
	dev->sets_by_provider = false;
	mutex_unlock(&dev->lock);
}
