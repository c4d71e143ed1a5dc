// SPDX-License-Identifier: GPL-2.0
/* Copies of QPs and of their failures, for netlink. */
#include <linux/pid_namespace.h>

#include "../ib/restrack.h"
#include "snapshot.h"
#include "snapshot_owner.h"
#include "snapshot_qp.h"
#include "watch.h"

#define MAX_WAIT_MS	1500

static bool sees(const struct rdmastat_view *view, const struct rdmastat_qp *qp)
{
	return rdmastat_view_knows(view, &qp->usage->owner);
}

static void doubt_all(const struct rdmastat_view *view)
{
	struct rdmastat_qp *qp;

	list_for_each_entry(qp, &view->qps->list, node)
		if (qp->watch.on && sees(view, qp))
			qp->watch.doubted = true;
	rdmastat_bell_ring(&view->qps->base->bell);
}

static u32 count_pending(const struct rdmastat_view *view)
{
	const struct rdmastat_qp *qp;
	u32 count = 0;

	rdmastat_watch_scan(view->qps);
	list_for_each_entry(qp, &view->qps->watch.suspects, watch.node)
		count += sees(view, qp);
	return count;
}

/* A reader waits for the QPs that are being asked about, and does not hurry that. */
void rdmastat_refresh_qps(const struct rdmastat_view *view)
{
	ktime_t limit = ktime_add_ms(view->asked_at, MAX_WAIT_MS);
	struct rdmastat_watch *watch = &view->qps->watch;
	struct rdmastat_base *base = view->qps->base;

	lockdep_assert_held(&base->provider.rwsem);

	if (view->owners.no_counters)
		return;
	if (watch->mode == RDMASTAT_WATCH_COUNTERS)
		rdmastat_refresh_ports(view);

	mutex_lock(&base->lock);
	/* Each dump comes here twice. */
	if (view->no_wait && view->ask_driver &&
	    (watch->mode == RDMASTAT_WATCH_DRIVER || watch->mode == RDMASTAT_WATCH_QUERIES))
		doubt_all(view);
	while (!view->no_wait && count_pending(view) && !watch->refused &&
	       rdmastat_scheduler_wait_unlocks(&base->scheduler, limit))
		;
	mutex_unlock(&base->lock);
}

static void copy_connection(const struct rdmastat_connection *connection,
			    struct rdmastat_record *record)
{
	record->qp.connection = *connection;
	record->qp.connection.pid = NULL;
}

static void show_to(const struct rdmastat_view *view, struct pid *pid,
		    struct rdmastat_record *record)
{
	record->pid = pid_vnr(pid);
	if (view->admin || rdmastat_same_owner(&view->own, &record->owner))
		return;

	record->qp.peer_hidden = record->qp.connection.peer.known;
	record->qp.connection.peer = (struct rdmastat_peer){};
}

/* @qp may be NULL. */
static bool copy_qp(const struct rdmastat_view *view, const struct rdmastat_qp *qp,
		    struct rdmastat_record *record)
{
	if (!qp || qp->qps != view->qps || !sees(view, qp))
		return false;

	rdmastat_record_set_owner(record, &qp->usage->owner);
	record->port = qp->port;
	record->id = qp->qpn;
	copy_connection(&qp->connection, record);
	record->qp.failed = qp->watch.failed;
	record->qp.verdict.cause = qp->watch.cause;
	record->qp.verdict.time = ktime_get();
	show_to(view, qp->connection.pid, record);
	return true;
}

/* The record with the lowest number from *@qpn on, of those that ib_core lists or we do. */
static int next_qp(const struct rdmastat_view *view, unsigned long *qpn, struct rdmastat_qp **qp)
{
	unsigned long of_verbs = *qpn;
	const struct ib_qp *ibqp = rdmastat_restrack_peek_next_qp(view->ibdev, &of_verbs);

	*qp = rdmastat_qp_next_direct(view->qps, qpn);
	if (ibqp && (!*qp || of_verbs <= *qpn)) {
		*qp = rdmastat_qp_find(ibqp);
		*qpn = of_verbs;
	}
	return ibqp || *qp ? 0 : -ENOENT;
}

int rdmastat_snapshot_qp(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			 struct rdmastat_record *record)
{
	struct rdmastat_qp *qp;
	bool found;
	int err;

	if (!rdmastat_restrack_usable(view->ibdev))
		return -ENOENT;

	for (;; cursor->id++) {
		mutex_lock(&view->qps->base->lock);
		rcu_read_lock();
		err = next_qp(view, &cursor->id, &qp);
		found = !err && copy_qp(view, qp, record);
		rcu_read_unlock();
		mutex_unlock(&view->qps->base->lock);
		if (err || found)
			return err;
		cond_resched();
	}
}

/* All but what depends on the reader. */
void rdmastat_record_of_failure(const struct rdmastat_failure *failure,
				struct rdmastat_record *record)
{
	rdmastat_record_set_owner(record, &failure->owner);
	record->port = failure->port;
	record->id = failure->qpn;
	copy_connection(&failure->connection, record);
	record->qp.failed = true;
	record->qp.verdict = failure->verdict;
	record->qp.serial = failure->serial;
	record->qp.date = failure->date;
	strscpy(record->qp.rose, failure->rose, sizeof(record->qp.rose));
}

/* Another namespace may have the inode of one that has exited. */
static bool has_exited(struct rdmastat_usages *usages, const struct rdmastat_owner *owner)
{
	const struct rdmastat_usage *usage = rdmastat_usage_of_owner(usages, owner);

	if (rdmastat_same_owner(owner, &usages->host->owner))
		return false;
	return !usage || usage->owner.exited;
}

static struct rdmastat_failure *next_failure(const struct rdmastat_view *view, unsigned long *id)
{
	u64 since_ms = view->owners.since_ms ?: U64_MAX;
	ktime_t now = ktime_get_boottime();
	struct rdmastat_failure *failure;

	xa_for_each_start(&view->qps->watch.failures->by_serial, *id, failure, *id)
		if (rdmastat_view_knows(view, &failure->owner) &&
		    (u64)ktime_ms_delta(now, failure->recorded_at) < since_ms)
			return failure;
	return NULL;
}

int rdmastat_snapshot_failure(const struct rdmastat_view *view, struct rdmastat_cursor *cursor,
			      struct rdmastat_record *record)
{
	const struct rdmastat_failure *failure;
	int err = -ENOENT;

	mutex_lock(&view->qps->base->lock);
	failure = next_failure(view, &cursor->id);
	if (failure) {
		rdmastat_record_of_failure(failure, record);
		record->owner.exited = has_exited(view->sets->usages, &failure->owner);
		show_to(view, failure->connection.pid, record);
		if (failure->former_pid && task_active_pid_ns(current) == &init_pid_ns)
			record->pid = failure->former_pid;
		err = rdmastat_record_set_identity(view, failure->identity, record);
	}
	mutex_unlock(&view->qps->base->lock);
	return err;
}

void rdmastat_status_of_watch(const struct rdmastat_view *view, struct rdmastat_status *status)
{
	const struct rdmastat_failures *failures = view->qps->watch.failures;
	struct rdmastat_usages *usages = view->sets->usages;
	const struct rdmastat_usage *own = rdmastat_view_is_host(view) ? usages->host :
					   rdmastat_usage_find(usages, view->net);

	status->watch = view->qps->watch.mode;
	status->pending = count_pending(view);
	if (rdmastat_sees_node(view->net))
		status->dropped = failures->dropped;
	else if (own)
		status->dropped = own->dropped_failures;
	/* Silent firmware is no secret. */
	status->unchecked = failures->unchecked;
}
