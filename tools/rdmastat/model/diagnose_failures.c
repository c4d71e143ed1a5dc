// SPDX-License-Identifier: GPL-2.0
/* What the QPs that have failed point to, and the outages that explain them. */
#include "model/causes.h"
#include "model/diagnose_failures.h"
#include "model/health.h"
#include "model/link.h"
#include "model/symptoms.h"

/* So many peers of one port do not die by themselves. */
#define MANY_PEERS	4
/* In milliseconds. An event takes a moment. A last retry times out, and is noticed, late. */
#define BEFORE_OUTAGE	1000
#define AFTER_OUTAGE	30000

/* For a device that gives no cause: the one symptom that the QP's set had meanwhile, if any. */
static enum symptom symptom_in_set(const struct connection *connection)
{
	char *copy = need(strdup(connection->rose ?: "")), *rest = copy;
	enum symptom found = SYMPTOM_NONE;

	for (const char *name; (name = strsep(&rest, ","));) {
		enum symptom symptom = symptom_named(name);

		if (symptom != SYMPTOM_NONE)
			found = found == SYMPTOM_NONE || found == symptom ? symptom : SYMPTOM_OTHER;
	}
	free(copy);
	return found;
}

static enum finding_kind kind_of(const struct connection *connection)
{
	uint32_t cause = connection->cause;
	enum symptom symptom = cause ? SYMPTOM_NONE : symptom_in_set(connection);

	if (cause == RETRY_EXC_ERR || symptom == SYMPTOM_GAVE_UP)
		return connection->acked == RDMASTAT_ACKED_NEVER ? FINDING_NO_PATH :
								   FINDING_DEAD_PEER;
	if (cause == RNR_ERR || symptom == SYMPTOM_NEVER_READY)
		return FINDING_NOT_READY;
	if (cause == LOC_PROT_ERR || cause == LOC_ACCESS_ERR || cause == REM_ACCESS_ERR ||
	    cause == RDMASTAT_CAUSE_QP_ACCESS_ERR || symptom == SYMPTOM_WRONG_KEY)
		return FINDING_WRONG_KEY;
	return FINDING_QP_ERROR;
}

static bool got_no_answer(enum finding_kind kind)
{
	return kind == FINDING_DEAD_PEER || kind == FINDING_NO_PATH;
}

static bool is_in_outage(const struct link *link, uint64_t time)
{
	return link->dropped_at && time + BEFORE_OUTAGE >= link->dropped_at &&
	       (!link->returned_at || time <= link->returned_at + AFTER_OUTAGE);
}

/* The link of @failure, if that was away while its QP lived, and may be why it failed. */
static const struct record *link_that_was_away(const struct sample *sample,
					       const struct record *failure)
{
	const struct record *record = sample_find(sample, RECORD_LINK, &failure->key);
	const struct connection *qp = failure->connection;
	uint64_t returned_at;

	if (!record || !is_in_outage(record->link, qp->time))
		return NULL;

	returned_at = record->link->returned_at;
	return returned_at && qp->has_age && qp->time - qp->age_ms >= returned_at ? NULL : record;
}

/* A reset takes the link along. */
static struct finding *finding_of_outage(struct diagnosis *diagnosis, const struct sample *sample,
					 const struct record *link)
{
	const struct device *device = sample_find_device(sample, link->key.ifindex);
	struct finding *finding = finding_find(diagnosis, FINDING_RESET, link->ifname, 0, NULL);

	if (finding && is_in_outage(link->link, device->reset_at))
		return finding;

	finding = finding_get(diagnosis, FINDING_DROPPED, link->ifname, link->key.port, "");
	if (!finding->evidence)
		mention(diagnosis, &finding->evidence,
			link_describe_outage(diagnosis->arena, link->link));
	return finding;
}

/* A VF's link goes down whenever its pod ends, so that counts only if a QP has failed for it. */
static void examine_outage(struct diagnosis *diagnosis, const struct sample *sample,
			   const struct record *link, time_t from)
{
	const struct device *device = sample_find_device(sample, link->key.ifindex);
	time_t returned = link->link->returned_at / 1000;

	if (returned && returned >= from && !finding_of_own_link(diagnosis, link) &&
	    !device->is_virtual && !device_has_no_rdma(device))
		finding_of_outage(diagnosis, sample, link);
}

static bool has_many_silent_peers(struct diagnosis *diagnosis, const struct sample *sample,
				  const struct record *port)
{
	struct mention *peers = NULL;
	unsigned int count;

	for_each(const struct record, failure, sample->records[RECORD_FAILURE])
		if (records_share_port(failure, port) &&
		    got_no_answer(kind_of(failure->connection)) &&
		    !link_that_was_away(sample, failure))
			mention(diagnosis, &peers, failure->connection->peer);
	count = HASH_COUNT(peers);
	HASH_CLEAR(hh, peers);
	return count >= MANY_PEERS;
}

static struct finding *finding_for(struct diagnosis *diagnosis, const struct sample *sample,
				   const struct record *failure)
{
	const struct record *away = link_that_was_away(sample, failure);
	struct finding *own = finding_of_own_link(diagnosis, failure);
	enum finding_kind kind = kind_of(failure->connection);
	const char *ifname = failure->ifname;
	uint32_t port = failure->key.port;

	if (!got_no_answer(kind))
		return finding_get(diagnosis, kind, ifname, port, record_owner_name(failure));

	if (own || away)
		return own ?: finding_of_outage(diagnosis, sample, away);

	return finding_find(diagnosis, FINDING_ISOLATED, ifname, port, NULL) ?:
	       finding_get(diagnosis, kind, ifname, port, failure->connection->peer ?: "");
}

/* After the links, which may be why. The failures are in the order of their times. */
void diagnose_failures(struct diagnosis *diagnosis, const struct sample *sample, time_t from)
{
	for_each(const struct record, link, sample->records[RECORD_LINK])
		examine_outage(diagnosis, sample, link, from);
	for_each(const struct record, port, sample->records[RECORD_PORT])
		if (!finding_of_own_link(diagnosis, port) &&
		    has_many_silent_peers(diagnosis, sample, port))
			finding_get(diagnosis, FINDING_ISOLATED, port->ifname, port->key.port, "");

	for_each(const struct record, failure, sample->records[RECORD_FAILURE]) {
		const struct connection *connection = failure->connection;
		struct finding *finding = finding_for(diagnosis, sample, failure);

		mention(diagnosis, &finding->jobs, record_owner_name(failure));
		mention(diagnosis, &finding->peers, connection->peer);
		if (finding->failures++)
			continue;
		finding->first = connection;
		if (finding->kind == FINDING_QP_ERROR)
			finding->check = cause_advice(connection->cause, connection->acked);
	}
}
