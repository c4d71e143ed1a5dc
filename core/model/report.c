// SPDX-License-Identifier: GPL-2.0
/* From what providers and firmware say of a QP to the record of its failure. */
#include <linux/bitfield.h>
#include <linux/slab.h>

#include "report.h"

#define CREATE_TRACE_POINTS
#include <trace/events/rdmastat.h>

#define REPORT_CAUSE	GENMASK(7, 0)
#define REPORT_ACKED	GENMASK(9, 8)
#define REPORT_FAILED	BIT(10)

#define PSN_MASK	GENMASK(23, 0)

static BLOCKING_NOTIFIER_HEAD(listeners);

void rdmastat_failure_listen(struct notifier_block *listener)
{
	blocking_notifier_chain_register(&listeners, listener);
}

void rdmastat_failure_unlisten(struct notifier_block *listener)
{
	blocking_notifier_chain_unregister(&listeners, listener);
}

static bool is_status(u8 cause)
{
	return cause != RDMASTAT_CAUSE_UNKNOWN && cause < RDMASTAT_CAUSE_QP_FATAL;
}

/* The first cause of a failure stands. What comes after it is its effect. */
static void store_report(struct rdmastat_qp *qp, u8 cause, u8 acked)
{
	bool failed = !is_status(cause) || rdmastat_is_reliable(&qp->connection);
	u32 new, old = READ_ONCE(qp->watch.report);

	if (!(old & REPORT_FAILED))
		WRITE_ONCE(qp->watch.reported_at, ktime_get());
	do {
		if ((old & REPORT_FAILED) && (old & REPORT_CAUSE))
			return;
		new = FIELD_PREP(REPORT_CAUSE, cause ?: FIELD_GET(REPORT_CAUSE, old)) |
		      FIELD_PREP(REPORT_ACKED, acked) |
		      (failed ? REPORT_FAILED : old & REPORT_FAILED);
	} while (!try_cmpxchg(&qp->watch.report, &old, new));

	if (failed && READ_ONCE(qp->watch.on))
		rdmastat_bell_ring(&qp->qps->base->bell);
}

/**
 * rdmastat_qp_error() - say that a QP has met an error
 * @qp: The QP. It is only compared, so any pointer is safe.
 * @cause: The status of a completion, but for a flush. That ends a reliable QP. Or
 *	another RDMASTAT_CAUSE_* value, to say that any QP is in a state of error.
 * @acked: An RDMASTAT_ACKED_* value. "Never" is believed only of a QP that has
 *	always been in a set.
 *
 * The core knows whether the QP was asked into that state.
 *
 * Context: Any but NMI. Takes constant time.
 */
void rdmastat_qp_error(const struct ib_qp *qp, u8 cause, u8 acked)
{
	struct rdmastat_qp *record;

	rcu_read_lock();
	record = rdmastat_qp_find(qp);
	if (record)
		store_report(record, cause < RDMASTAT_NUM_CAUSES ? cause : RDMASTAT_CAUSE_UNKNOWN,
			     acked <= RDMASTAT_ACKED_SOME ? acked : RDMASTAT_ACKED_UNKNOWN);
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(rdmastat_qp_error);

bool rdmastat_qp_reported(const struct rdmastat_qp *qp)
{
	return READ_ONCE(qp->watch.report) & REPORT_FAILED;
}

struct rdmastat_alarm *rdmastat_qp_alarm(const struct rdmastat_qp *qp)
{
	struct rdmastat_set *set = rdmastat_qp_counting_set(qp);

	return set ? &set->alarm : &qp->qps->sets->ports[qp->port].port->alarm;
}

static void name_counters(const struct rdmastat_qp *qp, char *names, size_t size)
{
	const struct rdmastat_port_sets *of_port = &qp->qps->sets->ports[qp->port];
	const struct rdmastat_set *set = rdmastat_qp_counting_set(qp);

	rdmastat_alarm_names(rdmastat_qp_alarm(qp),
			     set ? rdmastat_set_port(set)->layout : of_port->port->layout,
			     qp->watch.good_as_of, names, size);
}

static u8 acked_of(const struct rdmastat_qp *qp, const struct rdmastat_qp_status *status,
		   u8 reported)
{
	const struct rdmastat_connection *connection = &qp->connection;

	if (!rdmastat_is_reliable(connection))
		return RDMASTAT_ACKED_UNKNOWN;
	if (status->has_acked_psn && connection->has_first_psn)
		return (status->acked_psn + 1 - connection->first_psn) & PSN_MASK ?
		       RDMASTAT_ACKED_SOME : RDMASTAT_ACKED_NEVER;
	if (reported == RDMASTAT_ACKED_NEVER && !qp->watch.always_in_set)
		return RDMASTAT_ACKED_UNKNOWN;
	return reported;
}

static struct rdmastat_verdict judge(const struct rdmastat_qp *qp,
				     const struct rdmastat_qp_status *status)
{
	/* Pairs with the cmpxchg in store_report(), which comes after the time. */
	u32 report = smp_load_acquire(&qp->watch.report);
	struct rdmastat_verdict verdict = {
		.time = report & REPORT_FAILED ? READ_ONCE(qp->watch.reported_at) : ktime_get(),
		.cause = FIELD_GET(REPORT_CAUSE, report),
		.vendor_err = status->vendor_err,
		.acked = acked_of(qp, status, FIELD_GET(REPORT_ACKED, report)),
	};

	/* Of the events, only this one says less than a status. */
	if (is_status(status->cause) &&
	    (!verdict.cause || verdict.cause == RDMASTAT_CAUSE_QP_FATAL))
		verdict.cause = status->cause;
	return verdict;
}

static bool count_for_owner(struct rdmastat_port_usage *usage, u8 cause)
{
	if (!usage->failures)
		usage->failures = kcalloc(RDMASTAT_NUM_CAUSES, sizeof(u32), GFP_NOIO);
	if (usage->failures)
		usage->failures[cause]++;
	return usage->failures;
}

static void announce(const struct ib_device *ibdev, const struct rdmastat_failure *failure)
{
	struct rdmastat_failure_event event = { ibdev, failure };

	trace_rdmastat_qp_failure(ibdev, failure);
	blocking_notifier_call_chain(&listeners, 0, &event);
}

static void record(struct rdmastat_qp *qp, const struct rdmastat_qp_status *status)
{
	struct rdmastat_failures *failures = qp->qps->watch.failures;
	struct rdmastat_base *base = qp->qps->base;
	char rose[RDMASTAT_ROSE_SIZE] = "";
	struct rdmastat_failure failure = {
		.serial = ++failures->last_serial,
		.owner = qp->usage->owner,
		.identity = READ_ONCE(qp->usage->identity),
		.port = qp->port,
		.qpn = qp->qpn,
		.connection = qp->connection,
		.verdict = judge(qp, status),
		.recorded_at = ktime_get_boottime(),
		.rose = rose,
	};

	failure.date = ktime_mono_to_real(failure.verdict.time);
	if (failure.verdict.cause == RDMASTAT_CAUSE_UNKNOWN)
		name_counters(qp, rose, sizeof(rose));

	qp->watch.failed = true;
	qp->watch.cause = failure.verdict.cause;
	qp->connection.state = IB_QPS_ERR;

	if (!count_for_owner(&qp->usage->ports[qp->port], failure.verdict.cause))
		rdmastat_fault(base, RDMASTAT_FAULT_NO_MEMORY);
	if (!rdmastat_failures_add(failures, &failure, qp->qps->sets->usages))
		rdmastat_fault(base, RDMASTAT_FAULT_NO_MEMORY);
	announce(base->ibdev, &failure);
}

/* @qp is watched, and is in error. @status is what firmware has said, or zeros. */
void rdmastat_qp_record_failure(struct rdmastat_qp *qp, const struct rdmastat_qp_status *status)
{
	rdmastat_qp_unwatch(qp);
	/* By then we no longer see what QPs are asked to do. */
	if (READ_ONCE(qp->qps->base->state) != RDMASTAT_CLOSING)
		record(qp, status);
}
