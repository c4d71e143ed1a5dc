// SPDX-License-Identifier: GPL-2.0
/* What the QPs that have failed point to, and the outages that explain them. */
#include "model/causes.h"
#include "model/diagnose_failures.h"
#include "model/health.h"
#include "model/link.h"
#include "model/outages.h"
#include "model/symptoms.h"

/* So many peers of one port do not die by themselves. */
#define MANY_PEERS	4

static enum finding_kind kind_of(const struct connection *connection)
{
	switch (symptom_of_failure(connection)) {
	case SYMPTOM_GAVE_UP:
		return connection->acked == RDMASTAT_ACKED_NEVER ? FINDING_NO_PATH :
								   FINDING_DEAD_PEER;
	case SYMPTOM_NEVER_READY:
		return FINDING_NOT_READY;
	case SYMPTOM_WRONG_KEY:
		return FINDING_WRONG_KEY;
	default:
		return FINDING_QP_ERROR;
	}
}

/* A reset takes the link along. */
static struct finding *finding_of_outage(struct diagnosis *diagnosis, const struct sample *sample,
					 const struct record *link)
{
	const struct device *device = sample_find_device(sample, link->key.ifindex);
	struct finding *finding = finding_find(diagnosis, FINDING_RESET, link->ifname, 0, NULL);

	if (finding && outage_covers(link->link, device->reset_at))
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
		    failure_got_no_answer(failure->connection) && !failure->connection->link_away)
			mention(diagnosis, &peers, failure->connection->peer);
	count = HASH_COUNT(peers);
	HASH_CLEAR(hh, peers);
	return count >= MANY_PEERS;
}

static struct finding *finding_for(struct diagnosis *diagnosis, const struct sample *sample,
				   const struct record *failure)
{
	const struct record *away = failure->connection->link_away;
	struct finding *own = finding_of_own_link(diagnosis, failure);
	enum finding_kind kind = kind_of(failure->connection);
	const char *ifname = failure->ifname;
	uint32_t port = failure->key.port;

	if (!failure_got_no_answer(failure->connection))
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
			finding->check = cause_advice(connection);
	}
}
