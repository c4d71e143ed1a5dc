// SPDX-License-Identifier: GPL-2.0
/* Attaching to RDMA devices as they come, and letting go of them. */
#include "attach.h"
#include "hooks/hooks.h"
#include "ib/keep.h"
#include "ib/restrack.h"
#include "model/adopt.h"
#include "model/handover.h"
#include "model/unlisted.h"
#include "model/vanished.h"
#include "model/watch.h"
#include "model/withdraw.h"
#include "move.h"
#include "poll.h"
#include "providers.h"
#include "sysfs/counters.h"
#include "upgrade/restore.h"
#include "upgrade/save.h"

static struct ib_client client;
static bool unloading;

static bool reloading;
module_param(reloading, bool, 0644);
MODULE_PARM_DESC(reloading, "The next unload leaves jobs' QPs in their sets (default: 0)");

static void set_state(struct rdmastat_device *dev, enum rdmastat_state state)
{
	WRITE_ONCE(dev->base.state, state);
	rdmastat_index_changed();
}

static void detach_device(struct rdmastat_device *dev)
{
	bool was_live = rdmastat_live(&dev->base);
	bool removed = was_live && !READ_ONCE(unloading);
	LIST_HEAD(records);

	/*
	 * After this, no verb binds a QP and no setting changes. A device that never
	 * was live may lack sets, and so is not read meanwhile.
	 */
	set_state(dev, was_live ? RDMASTAT_DRAINING : RDMASTAT_CLOSING);
	synchronize_srcu(&dev->srcu);
	rdmastat_unhook_commands(dev);
	if (was_live && !removed && !READ_ONCE(reloading))
		rdmastat_withdraw_jobs(&dev->qps);
	set_state(dev, RDMASTAT_CLOSING);
	if (removed)
		rdmastat_move_prepare(dev);
	rdmastat_unhook_events(dev);
	rdmastat_unhook_links(dev);

	/* Read once more while the provider can, and then stop our own work. */
	rdmastat_poll_stop(dev);
	rdmastat_providers_remove_device(dev);
	rdmastat_counters_remove_folders(dev);
	cancel_work_sync(&dev->qps.rescan);
	cancel_work_sync(&dev->qps.meters.work);
	/* Wait for the last readers, and for a destroy that raced with the last move. */
	synchronize_srcu(&dev->srcu);
	rdmastat_scheduler_pause(&dev->base.scheduler);

	/* No total changes now, so ib_core can have them. It then needs no hook. */
	rdmastat_handover_release(&dev->sets);
	rdmastat_qps_hide(&dev->qps);
	rdmastat_unhook_flows(dev);
	rdmastat_unhook_mrs(dev);
	rdmastat_unhook_direct(dev);
	rdmastat_unhook_qps(dev);
	rdmastat_unhook_stats(dev);

	/* This waits for the hooks that are still running, which may use any record. */
	rdmastat_index_remove(dev);
	rdmastat_watch_stop(&dev->qps);
	rdmastat_qps_forget(&dev->qps);
	/* A load that has failed passes on what it was left. */
	if (!removed)
		rdmastat_upgrade_save(dev, &records);
	rdmastat_handover_sets(&dev->sets);
	rdmastat_keep_put(dev->base.ibdev, &records);
	if (removed && rdmastat_function_of(dev->base.ibdev)) {
		rdmastat_upgrade_save_for_reset(dev, &records);
		rdmastat_vanished_add(dev->base.ibdev, &records);
	}
}

static int take_over(struct rdmastat_device *dev, struct rdmastat_restore *restore)
{
	int err = 0;

	rdmastat_hook_stats(dev);
	rdmastat_hook_flows(dev);
	rdmastat_hook_mrs(dev);
	rdmastat_scheduler_resume(&dev->base.scheduler);
	rdmastat_handover_claim(&dev->sets);
	rdmastat_restore_sets(restore);

	/* These hooks adopt sets, which only a port that we have claimed can sum. */
	if (rdmastat_restrack_usable(dev->base.ibdev))
		rdmastat_hook_qps(dev);
	if (rdmastat_sets_in_hardware(&dev->sets))
		err = rdmastat_adopt_sets(&dev->qps);
	rdmastat_restore_holds(restore);
	return err;
}

static int attach_device(struct rdmastat_device *dev)
{
	struct rdmastat_restore restore;
	int err;

	rdmastat_restore_begin(&restore, dev);
	err = rdmastat_index_add(dev);
	if (err) {
		rdmastat_keep_put(dev->base.ibdev, &restore.records);
		rdmastat_restore_end(&restore);
		return err;
	}

	err = take_over(dev, &restore);
	rdmastat_restore_end(&restore);
	if (err) {
		detach_device(dev);
		return err;
	}
	if (rdmastat_sets_in_hardware(&dev->sets))
		rdmastat_unlisted_report(&dev->usages);

	rdmastat_hook_links(dev);
	rdmastat_hook_events(dev);
	rdmastat_counters_add_folders(dev);
	rdmastat_providers_add_device(dev);
	rdmastat_move_finish(dev);
	set_state(dev, RDMASTAT_LIVE);
	rdmastat_poll_start(dev);
	queue_work(rdmastat_wq, &dev->qps.rescan);
	return 0;
}

static int add_device(struct ib_device *ibdev)
{
	struct rdmastat_device *dev = rdmastat_device_alloc(ibdev);
	int err = PTR_ERR_OR_ZERO(dev);

	if (!err) {
		rdmastat_poll_init(dev);
		rdmastat_move_restore(dev);
		err = attach_device(dev);
		if (err)
			rdmastat_device_free(dev);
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
	rdmastat_move_save(dev);
	rdmastat_device_free(dev);
}

static struct ib_client client = {
	.name = "rdmastat",
	.add = add_device,
	.remove = remove_device,
	.no_kverbs_req = true,
};

static void finish_detaching(void)
{
	rdmastat_calls_drain();
	rdmastat_move_exit();
	rdmastat_vanished_exit();
}

int rdmastat_attach_init(void)
{
	int err = ib_register_client(&client);

	rdmastat_index_open();
	/* It may have added and removed some devices before it failed. */
	if (err)
		finish_detaching();
	return err;
}

void rdmastat_attach_exit(void)
{
	WRITE_ONCE(unloading, true);
	ib_unregister_client(&client);
	finish_detaching();
}
