// SPDX-License-Identifier: GPL-2.0
/* Attaching to RDMA devices as they come, and letting go of them. */
#include <linux/slab.h>

#include "account.h"
#include "adopt.h"
#include "attach/counter.h"
#include "attach/hooks.h"
#include "attach/restrack.h"
#include "flow.h"
#include "index.h"
#include "move.h"
#include "mr.h"
#include "poll.h"
#include "provider.h"
#include "qp.h"
#include "set.h"
#include "verbs.h"

static struct ib_client client;

static void device_free(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	rdmastat_queue_destroy(dev);
	rdmastat_flows_destroy(dev);
	rdmastat_mrs_destroy(dev);
	rdmastat_accounts_destroy(dev);
	rdmastat_for_each_port(port, dev)
		if (port->dev)
			rdmastat_port_destroy(port);
	ida_destroy(&dev->set_ids);
	cleanup_srcu_struct(&dev->srcu);
	kvfree(dev);
}

static struct rdmastat_device *device_alloc(struct ib_device *ibdev)
{
	u32 i, num_ports = rdma_end_port(ibdev) + 1;
	struct rdmastat_device *dev;
	int err;

	dev = kvzalloc(struct_size(dev, ports, num_ports), GFP_KERNEL);
	if (!dev)
		return ERR_PTR(-ENOMEM);

	err = init_srcu_struct(&dev->srcu);
	if (err) {
		kvfree(dev);
		return ERR_PTR(err);
	}

	dev->ibdev = ibdev;
	dev->driver = ibdev->ops;
	dev->num_ports = num_ports;
	init_rwsem(&dev->provider_rwsem);
	init_rwsem(&dev->binding_rwsem);
	mutex_init(&dev->admin_lock);
	mutex_init(&dev->lock);
	ida_init(&dev->set_ids);
	INIT_LIST_HEAD(&dev->user_retention.sets);
	INIT_LIST_HEAD(&dev->kernel_retention.sets);
	INIT_LIST_HEAD(&dev->qps);
	INIT_LIST_HEAD(&dev->mr_list);
	INIT_LIST_HEAD(&dev->node);
	INIT_WORK(&dev->take_in, rdmastat_take_in_work);
	rdmastat_poll_init(dev);

	err = rdmastat_accounts_init(dev) ?: rdmastat_queue_init(dev) ?: rdmastat_flows_init(dev);
	if (!err && rdmastat_restrack_usable(ibdev))
		err = rdmastat_mrs_init(dev);
	for (i = 0; !err && i < num_ports; i++)
		err = rdmastat_port_init(&dev->ports[i], dev, i);
	if (err) {
		device_free(dev);
		return ERR_PTR(err);
	}
	return dev;
}

static void set_state(struct rdmastat_device *dev,
		      enum rdmastat_device_state state)
{
	WRITE_ONCE(dev->state, state);
	rdmastat_index_changed();
}

static void detach_device(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;

	/* From here on, no QP is bound and no setting changes. */
	set_state(dev, RDMASTAT_CLOSING);
	synchronize_srcu(&dev->srcu);

	rdmastat_poll_stop(dev);
	rdmastat_poll_catch_up(dev);
	rdmastat_provider_remove_device(dev);
	cancel_work_sync(&dev->take_in);
	/* A destroy that raced with the last move has yet to find its record. */
	synchronize_srcu(&dev->srcu);
	rdmastat_queue_pause(dev);

	rdmastat_for_each_port(port, dev)
		rdmastat_books_give_back(port);
	rdmastat_qps_hide(dev);
	rdmastat_unhook_flows(dev);
	rdmastat_unhook_mrs(dev);
	rdmastat_unhook_qps(dev);
	rdmastat_unhook_stats(dev);
	rdmastat_index_remove(dev);

	rdmastat_qps_destroy(dev);
	rdmastat_sets_destroy(dev);
}

static int attach_device(struct rdmastat_device *dev)
{
	struct rdmastat_port *port;
	int err;

	dev->owns_binding = rdmastat_books_allow_binding(dev);
	if (dev->owns_binding && rdmastat_books_have_sets(dev)) {
		err = rdmastat_counter_partitions(&dev->ports[1]);
		if (err < 0)
			return err;
		dev->owns_binding = err;
		if (dev->owns_binding)
			dev->sets_kind = RDMASTAT_SETS_HARDWARE;
	}

	err = rdmastat_index_add(dev);
	if (err)
		return err;

	rdmastat_hook_stats(dev);
	rdmastat_hook_flows(dev);
	if (dev->tracks_mrs)
		rdmastat_hook_mrs(dev);
	rdmastat_queue_resume(dev);
	rdmastat_for_each_port(port, dev)
		rdmastat_books_take(port);

	/* These hooks adopt sets, which only a port that we have taken can sum. */
	if (dev->sets_kind == RDMASTAT_SETS_HARDWARE)
		rdmastat_hook_qps(dev);
	err = rdmastat_adopt_sets(dev);
	if (err) {
		detach_device(dev);
		return err;
	}

	rdmastat_provider_add_device(dev);
	set_state(dev, RDMASTAT_LIVE);
	rdmastat_poll_start(dev);
	queue_work(rdmastat_wq, &dev->take_in);
	return 0;
}

static int add_device(struct ib_device *ibdev)
{
	struct rdmastat_device *dev = device_alloc(ibdev);
	int err = PTR_ERR_OR_ZERO(dev);

	if (!err) {
		rdmastat_move_arrive(dev);
		err = attach_device(dev);
		if (err)
			device_free(dev);
	}
	if (err) {
		dev_warn(&ibdev->dev, "rdmastat: cannot attach (%pe), leaving the device to ib_core\n",
			 ERR_PTR(err));
		return err;
	}

	ib_set_client_data(ibdev, &client, dev);
	return 0;
}

static void remove_device(struct ib_device *ibdev, void *dev)
{
	detach_device(dev);
	rdmastat_move_depart(dev);
	device_free(dev);
}

static struct ib_client client = {
	.name = "rdmastat",
	.add = add_device,
	.remove = remove_device,
	.no_kverbs_req = true,
};

int rdmastat_devices_start(void)
{
	int err = ib_register_client(&client);

	rdmastat_index_open();
	if (err)
		rdmastat_move_exit();
	return err;
}

void rdmastat_devices_stop(void)
{
	ib_unregister_client(&client);
	rdmastat_hooks_drain();
	rdmastat_move_exit();
}
