// SPDX-License-Identifier: GPL-2.0
/* What the QPs that have failed point to. */
#include "model/causes.h"
#include "model/diagnose_failures.h"
#include "model/symptoms.h"

/* So many peers of one port do not die by themselves. */
#define MANY_PEERS	4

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

static bool has_many_silent_peers(struct diagnosis *diagnosis, const struct sample *sample,
				  const struct record *port)
{
	struct mention *peers = NULL;
	unsigned int count;

	for_each(const struct record, failure, sample->records[RECORD_FAILURE])
		if (records_share_port(failure, port) &&
		    got_no_answer(kind_of(failure->connection)))
			mention(diagnosis, &peers, failure->connection->peer);
	count = HASH_COUNT(peers);
	HASH_CLEAR(hh, peers);
	return count >= MANY_PEERS;
}

static struct finding *finding_for(struct diagnosis *diagnosis, const struct record *failure)
{
	enum finding_kind kind = kind_of(failure->connection);
	const char *ifname = failure->ifname;
	uint32_t port = failure->key.port;

	if (!got_no_answer(kind))
		return finding_get(diagnosis, kind, ifname, port, record_owner_name(failure));

	return finding_of_own_link(diagnosis, failure) ?:
	       finding_find(diagnosis, FINDING_ISOLATED, ifname, port, NULL) ?:
	       finding_get(diagnosis, kind, ifname, port, failure->connection->peer ?: "");
}

/* After the links, which may be why. The failures are in the order of their times. */
void diagnose_failures(struct diagnosis *diagnosis, const struct sample *sample)
{
	for_each(const struct record, port, sample->records[RECORD_PORT])
		if (!finding_of_own_link(diagnosis, port) &&
		    has_many_silent_peers(diagnosis, sample, port))
			finding_get(diagnosis, FINDING_ISOLATED, port->ifname, port->key.port, "");

	for_each(const struct record, failure, sample->records[RECORD_FAILURE]) {
		const struct connection *connection = failure->connection;
		struct finding *finding = finding_for(diagnosis, failure);

		mention(diagnosis, &finding->jobs, record_owner_name(failure));
		mention(diagnosis, &finding->peers, connection->peer);
		if (finding->failures++)
			continue;
		finding->first = connection;
		if (finding->kind == FINDING_QP_ERROR)
			finding->check = cause_advice(connection->cause, connection->acked);
	}
}
