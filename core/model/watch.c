// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the running QPs that have failed. Nobody is asked about a QP until its provider
 * reports it, its set counts a failure, or a user wants to know. Then QPs are asked about
 * one at a time, with pauses, so that a storm leaves firmware to the other jobs.
 */
#include "../ib/restrack.h"
#include "report.h"
#include "watch.h"

#define ROUND_US	1000
#define RETRY_PAUSE	(2 * HZ)
#define PAUSED_RETRY	(HZ / 10)

static u8 best_mode(const struct rdmastat_qps *qps)
{
	const struct rdmastat_provider_slot *provider = &qps->base->provider;
	const struct rdmastat_sets *sets = qps->sets;

	if (!rdmastat_is_port(qps->base, 1) || !rdmastat_restrack_usable(qps->base->ibdev))
		return RDMASTAT_WATCH_NONE;
	if (provider->ops && provider->attachment.reports_failures)
		return RDMASTAT_WATCH_REPORTS;
	if (provider->ops && provider->ops->query_qp) {
		if (rdmastat_sets_in_hardware(sets) && sets->ops &&
		    rdmastat_alarm_first(sets->ports[1].port->layout) >= 0)
			return RDMASTAT_WATCH_COUNTERS;
		return RDMASTAT_WATCH_QUERIES;
	}

	/* An iWARP QP goes into error when its peer closes in good order, too. */
	if (!qps->base->driver.query_qp || rdma_protocol_iwarp(qps->base->ibdev, 1))
		return RDMASTAT_WATCH_NONE;
	return RDMASTAT_WATCH_DRIVER;
}

/* The provider has come or gone, and the scheduler is paused. */
void rdmastat_watch_choose_mode(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp;

	qps->watch.mode = best_mode(qps);
	if (qps->watch.mode != RDMASTAT_WATCH_REPORTS)
		return;

	/* It will not report those that have failed already. */
	list_for_each_entry(qp, &qps->list, node)
		qp->watch.doubted |= qp->watch.on;
	rdmastat_bell_ring(&qps->base->bell);
}

/* Whether there is a reason to think that @qp has failed. */
bool rdmastat_watch_suspects(const struct rdmastat_qp *qp)
{
	return qp->watch.on && (qp->watch.doubted || rdmastat_qp_reported(qp) ||
				rdmastat_qp_alarm(qp)->rose_at > qp->watch.good_as_of);
}

/* List the QPs that the bell has rung for. */
void rdmastat_watch_scan(struct rdmastat_qps *qps)
{
	struct rdmastat_qp *qp;

	lockdep_assert_held(&qps->base->lock);

	if (!atomic_xchg(&qps->base->bell.rung, false))
		return;

	list_for_each_entry(qp, &qps->list, node)
		if (list_empty(&qp->watch.node) && rdmastat_watch_suspects(qp))
			list_add_tail(&qp->watch.node, &qps->watch.suspects);
}

/* The caller keeps @ibqp from being destroyed, for as long as firmware takes. */
int rdmastat_watch_ask_driver(struct ib_qp *ibqp, struct rdmastat_qp_status *status)
{
	struct ib_qp_init_attr init_attr = {};
	struct ib_qp_attr attr = {};
	int err = ib_query_qp(ibqp, &attr, IB_QP_STATE, &init_attr);

	status->failed = !err && rdmastat_is_error_state(attr.qp_state);
	/* It will never say, for this type of QP. */
	return err == -EOPNOTSUPP ? 0 : err;
}

static int ask(struct rdmastat_qps *qps, u32 qpn, struct rdmastat_qp_status *status)
{
	const struct rdmastat_provider_slot *provider = &qps->base->provider;
	struct ib_qp *ibqp;
	int err;

	if (provider->ops && provider->ops->query_qp)
		return provider->ops->query_qp(provider->attachment.priv, qpn, status);

	/* One that is not listed is being destroyed, and is asked about there. */
	ibqp = rdmastat_restrack_get_qp(qps->base->ibdev, qpn);
	if (!ibqp)
		return 0;

	err = rdmastat_watch_ask_driver(ibqp, status);
	rdma_restrack_put(&ibqp->res);
	return err;
}

/* The record may be freed meanwhile, and its number may go to another QP. */
static void examine_unlocks(struct rdmastat_qps *qps, struct rdmastat_qp *qp)
{
	u32 report = READ_ONCE(qp->watch.report), now = qps->base->bell.rises, qpn = qp->qpn;
	struct rdmastat_watch *watch = &qps->watch;
	struct rdmastat_qp_status status = {};
	bool urgent = qp->watch.urgent;
	int err;

	watch->asking = qp;
	mutex_unlock(&qps->base->lock);
	err = ask(qps, qpn, &status);
	mutex_lock(&qps->base->lock);
	if (!watch->asking)
		return;

	watch->asking = NULL;
	watch->refused = err;
	if (err ? rdmastat_qp_reported(qp) : status.failed) {
		rdmastat_qp_record_failure(qp, &status);
		return;
	}

	qp->watch.doubted = err;
	if (!err) {
		qp->watch.good_as_of = now;
		/* That was of an earlier QP with this number. */
		cmpxchg(&qp->watch.report, report, 0);
	}

	/* This answer is too old for a teardown that has come meanwhile. */
	if (qp->watch.urgent && !urgent)
		return;
	qp->watch.urgent = false;
	list_del_init(&qp->watch.node);
	if (rdmastat_watch_suspects(qp))
		list_add_tail(&qp->watch.node, &watch->suspects);
}

static struct rdmastat_qp *first_suspect(struct rdmastat_watch *watch)
{
	return list_first_entry_or_null(&watch->suspects, struct rdmastat_qp, watch.node);
}

static void run_round(struct rdmastat_query *query)
{
	struct rdmastat_qps *qps = container_of(query, struct rdmastat_qps, watch.query);
	ktime_t began = rdmastat_query_begin(query);
	struct rdmastat_watch *watch = &qps->watch;
	struct rdmastat_qp *qp;
	bool urgent;

	mutex_lock(&qps->base->lock);
	watch->refused = false;
	while ((qp = first_suspect(watch))) {
		urgent = qp->watch.urgent;
		if (watch->mode == RDMASTAT_WATCH_REPORTS && rdmastat_qp_reported(qp))
			rdmastat_qp_record_failure(qp, &(struct rdmastat_qp_status){});
		else
			examine_unlocks(qps, qp);
		if (urgent || watch->refused || ktime_get() > ktime_add_us(began, ROUND_US))
			break;
	}

	/* Each QP has its own tries, so no refusal holds back the query. */
	rdmastat_query_end(query, "QP", began, 0);
	qp = first_suspect(watch);
	if (qp && !(qp->watch.urgent && rdmastat_query_start(query)))
		queue_delayed_work(rdmastat_wq, &qps->base->bell.work,
				   watch->refused ? RETRY_PAUSE : RDMASTAT_WATCH_PAUSE);
	mutex_unlock(&qps->base->lock);
}

static void answer_bell(struct work_struct *work)
{
	struct rdmastat_bell *bell = container_of(to_delayed_work(work), typeof(*bell), work);
	struct rdmastat_qps *qps = bell->qps;

	mutex_lock(&qps->base->lock);
	rdmastat_watch_scan(qps);
	if (first_suspect(&qps->watch) && !rdmastat_query_start(&qps->watch.query))
		queue_delayed_work(rdmastat_wq, &bell->work, PAUSED_RETRY);
	mutex_unlock(&qps->base->lock);
}

/* In the end, the caller frees qps->watch.failures. */
int rdmastat_watch_init(struct rdmastat_qps *qps)
{
	struct rdmastat_watch *watch = &qps->watch;

	qps->base->bell.qps = qps;
	INIT_DELAYED_WORK(&qps->base->bell.work, answer_bell);
	INIT_LIST_HEAD(&watch->suspects);
	rdmastat_query_init(&watch->query, &qps->base->scheduler, run_round, &watch->stats);
	watch->mode = best_mode(qps);
	watch->failures = rdmastat_failures_alloc();
	return watch->failures ? 0 : -ENOMEM;
}

/* No query, verb or provider can ring the bell any more. */
void rdmastat_watch_stop(struct rdmastat_qps *qps)
{
	cancel_delayed_work_sync(&qps->base->bell.work);
}
