// SPDX-License-Identifier: GPL-2.0
/*
 * Watching a QP from RTR until it is told to stop. A job exits at once when a QP fails, and
 * its teardown wipes out the evidence, so that waits while we look.
 */
#include <compat/counter.h>

#include "report.h"
#include "watch.h"
#include "watch_verbs.h"

/*
 * How long a teardown waits for a query, from when that was asked for. A process may have
 * QPs in many sets of many devices, so once one wait was in vain, the next are short.
 */
#define PATIENCE_MS		1000
#define SHORT_PATIENCE_MS	25
#define IMPATIENT_FOR_MS	2000

static ktime_t impatient_until;

/* Start @query, and wait for some query to end. Returns false if it is no use. */
static bool await_unlocks(struct rdmastat_query *query, ktime_t came_at)
{
	ktime_t now = ktime_get(), limit;
	unsigned int patience;

	if (!rdmastat_query_start(query))
		return false;

	patience = came_at < READ_ONCE(impatient_until) ? SHORT_PATIENCE_MS : PATIENCE_MS;
	limit = ktime_add_ms(min(came_at, query->requested_at), patience);
	if (rdmastat_scheduler_wait_unlocks(query->scheduler, limit))
		return true;

	WRITE_ONCE(impatient_until, ktime_add_ms(now, IMPATIENT_FOR_MS));
	return false;
}

/* The query that counts the failures of @qp, or NULL. It can change while we wait. */
static struct rdmastat_query *query_of(struct rdmastat_qp *qp)
{
	struct rdmastat_port *port = qp->qps->sets->ports[qp->port].port;
	struct rdmastat_set *set = rdmastat_qp_counting_set(qp);
	unsigned int i;

	if (qp->qps->watch.mode != RDMASTAT_WATCH_COUNTERS || qp->elsewhere)
		return NULL;
	if (set)
		return set->lost ? NULL : &set->query;

	for (i = 1; i < port->num_queries; i++)
		if (port->queries[i].family == qp->qps->sets->ops->family)
			return &port->queries[i].query;
	return NULL;
}

/* Returns whether the alarm of @qp is up to date. */
static bool read_counters_unlocks(struct rdmastat_qp *qp)
{
	struct rdmastat_alarm *alarm = rdmastat_qp_alarm(qp);
	ktime_t since = rdmastat_alarm_share_read(alarm);
	ktime_t came_at = alarm->asked_at;
	struct rdmastat_query *query;

	while ((query = query_of(qp)) && query->succeeded_at < since)
		if (query->started_at >= since || !await_unlocks(query, came_at))
			return false;

	/* Firmware answers during this teardown, and the next seldom has to wait. */
	if (query && rdmastat_alarm_renew(rdmastat_qp_alarm(qp)))
		rdmastat_query_start(query);
	return query;
}

/* Returns whether firmware has answered. */
static bool ask_provider_unlocks(struct rdmastat_qp *qp)
{
	struct rdmastat_watch *watch = &qp->qps->watch;
	ktime_t came_at = ktime_get();

	qp->watch.urgent = true;
	list_move(&qp->watch.node, &watch->suspects);
	while (qp->watch.urgent)
		if (!await_unlocks(&watch->query, came_at))
			return false;
	return !qp->watch.on || !qp->watch.doubted;
}

/* The driver needs the QP until it returns, so this wait cannot be cut short. */
static bool ask_driver_unlocks(struct rdmastat_qp *qp)
{
	struct rdmastat_qp_status status = {};
	int err;

	if (!rdmastat_qp_may_query(qp))
		return false;

	mutex_unlock(&qp->qps->base->lock);
	err = rdmastat_watch_ask_driver(qp->ibqp, &status);
	mutex_lock(&qp->qps->base->lock);
	if (status.failed && qp->watch.on)
		rdmastat_qp_record_failure(qp, &status);
	return !err;
}

/* Returns whether it is now known if @qp has failed. */
static bool look_unlocks(struct rdmastat_qp *qp)
{
	switch (qp->qps->watch.mode) {
	case RDMASTAT_WATCH_DRIVER:
	case RDMASTAT_WATCH_REPORTS:	/* a probe can miss a call */
		return ask_driver_unlocks(qp);
	case RDMASTAT_WATCH_COUNTERS:
		if (read_counters_unlocks(qp) && !rdmastat_watch_suspects(qp))
			return true;
		fallthrough;
	case RDMASTAT_WATCH_QUERIES:
		return !qp->watch.on || ask_provider_unlocks(qp);
	default:
		return true;
	}
}

/* A QP that is not reliable can come back from SQE without a reset. */
static bool may_recover(const struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	return (mask & IB_QP_STATE) && attr->qp_state == IB_QPS_RTS &&
	       !rdmastat_is_reliable(&qp->connection) &&
	       (READ_ONCE(qp->watch.failed) || READ_ONCE(qp->connection.state) == IB_QPS_RTS);
}

/* Whether a failure could not be seen after this modify. */
bool rdmastat_watch_is_teardown(const struct rdmastat_qp *qp, const struct ib_qp_attr *attr,
				int mask)
{
	if (!(mask & IB_QP_STATE))
		return false;
	return attr->qp_state == IB_QPS_RESET || attr->qp_state == IB_QPS_ERR ||
	       may_recover(qp, attr, mask);
}

/* Before such a modify, or a destroy. rdmastat_watch_resume() follows if the QP is left. */
void rdmastat_watch_teardown(struct rdmastat_qp *qp)
{
	struct rdmastat_qps *qps = qp->qps;
	bool known;

	mutex_lock(&qps->base->lock);
	known = !qp->watch.on || !rdmastat_live(qps->base) || look_unlocks(qp);
	if (qp->watch.on && rdmastat_qp_reported(qp))
		rdmastat_qp_record_failure(qp, &(struct rdmastat_qp_status){});
	if (qp->watch.on && !known)
		qps->watch.failures->unchecked++;
	rdmastat_qp_unwatch(qp);
	qp->watch.teardowns++;
	mutex_unlock(&qps->base->lock);
}

/* The stack's own QPs mend themselves, and a raw packet QP is no QP to firmware. */
static bool is_worth_watching(const struct rdmastat_qp *qp)
{
	const struct rdmastat_connection *connection = &qp->connection;

	if (connection->state < IB_QPS_RTR || connection->state > IB_QPS_SQD)
		return false;
	if (qp->stateless || (qp->direct && !qp->located))
		return false;
	return qp->qps->watch.mode != RDMASTAT_WATCH_NONE &&
	       (rdmastat_is_reliable(connection) || connection->type == IB_QPT_UC ||
		connection->type == IB_QPT_UD || connection->type == IB_QPT_DRIVER);
}

static void start_watching(struct rdmastat_qp *qp)
{
	if (qp->watch.on || qp->watch.failed || qp->watch.stopped || qp->watch.teardowns ||
	    !is_worth_watching(qp))
		return;

	WRITE_ONCE(qp->watch.on, true);
	/* Pairs with the cmpxchg of a report: either that sees the QP watched, or we see it. */
	smp_mb();
	if (rdmastat_watch_suspects(qp))
		rdmastat_bell_ring(&qp->qps->base->bell);
}

void rdmastat_watch_resume(struct rdmastat_qp *qp)
{
	mutex_lock(&qp->qps->base->lock);
	qp->watch.teardowns--;
	start_watching(qp);
	mutex_unlock(&qp->qps->base->lock);
}

/* The driver has accepted @attr. */
void rdmastat_watch_modified(struct rdmastat_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct rdmastat_qp_watch *watch = &qp->watch;
	struct rdmastat_base *base = qp->qps->base;
	bool recovered;

	mutex_lock(&base->lock);
	recovered = watch->failed && may_recover(qp, attr, mask);
	rdmastat_connection_modified(&qp->connection, attr, mask);
	if (recovered || qp->connection.state < IB_QPS_RTR) {
		rdmastat_qp_unwatch(qp);
		watch->failed = false;
		watch->doubted = false;
		watch->always_in_set = rdmastat_qp_counting_set(qp);
		watch->good_as_of = base->bell.rises;
		WRITE_ONCE(watch->report, 0);
	}
	if (qp->connection.state < IB_QPS_RTR)
		watch->stopped = false;
	else if ((mask & IB_QP_STATE) && attr->qp_state == IB_QPS_ERR)
		watch->stopped = true;
	if (watch->failed)
		qp->connection.state = IB_QPS_ERR;
	else if (qp->connection.state == IB_QPS_ERR)
		rdmastat_qp_unwatch(qp);
	start_watching(qp);
	mutex_unlock(&base->lock);
}

/* @qp has been asked for its connection, when the bell's clock said @as_of. */
void rdmastat_watch_described(struct rdmastat_qp *qp, u32 as_of)
{
	lockdep_assert_held(&qp->qps->base->lock);

	if (!qp->watch.on)
		qp->watch.good_as_of = as_of;
	start_watching(qp);
}

/* Learn the peer of a pinned QP that is older than we are. One in error may have been asked. */
void rdmastat_watch_adopt(struct rdmastat_qp *qp)
{
	struct rdmastat_base *base = qp->qps->base;
	struct ib_qp_init_attr init_attr = {};
	struct ib_qp_attr attr = {};
	int mask = IB_QP_STATE;
	u32 now;

	lockdep_assert_held(&qp->lock);

	/* On most kernels, the destroy of a QP without a uobject may be under way unseen. */
	if (qp->described || qp->modifying || !(COMPAT_RESTRACK_PINS_QP || qp->ibqp->uobject))
		return;
	/* The first has no peer, and is never watched. */
	if (qp->connection.type == IB_QPT_RAW_PACKET || !rdmastat_qp_may_query(qp))
		return;

	/* Some drivers refuse what they do not have. */
	if (rdmastat_has_peer(&qp->connection))
		mask |= IB_QP_AV | IB_QP_DEST_QPN;
	now = READ_ONCE(base->bell.rises);
	if (ib_query_qp(qp->ibqp, &attr, mask, &init_attr))
		return;

	qp->described = true;
	mutex_lock(&base->lock);
	rdmastat_connection_queried(&qp->connection, qp->ibqp, &attr);
	rdmastat_watch_described(qp, now);
	mutex_unlock(&base->lock);
}
