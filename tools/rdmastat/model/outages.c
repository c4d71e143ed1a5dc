// SPDX-License-Identifier: GPL-2.0
/* Which peers were lost because this node's own link was away. */
#include "model/outages.h"
#include "model/symptoms.h"

/* In milliseconds. An event takes a moment. A last retry times out, and is noticed, late. */
#define BEFORE_OUTAGE	1000
#define AFTER_OUTAGE	30000

/* Whether what happened at @time may be due to the last outage of @link. */
bool outage_covers(const struct link *link, uint64_t time)
{
	return link->dropped_at && time + BEFORE_OUTAGE >= link->dropped_at &&
	       (!link->returned_at || time <= link->returned_at + AFTER_OUTAGE);
}

/* Whether it is worth reading the links. */
bool outages_may_explain(const struct sample *sample)
{
	for_each(const struct record, failure, sample->records[RECORD_FAILURE])
		if (failure_got_no_answer(failure->connection))
			return true;
	return false;
}

static bool was_made_after(const struct connection *qp, const struct link *link)
{
	return link->returned_at && qp->has_age && qp->time - qp->age_ms >= link->returned_at;
}

void outages_give_to_failures(struct sample *sample)
{
	for_each(struct record, failure, sample->records[RECORD_FAILURE]) {
		const struct record *link = sample_find(sample, RECORD_LINK, &failure->key);
		struct connection *qp = failure->connection;

		if (link && outage_covers(link->link, qp->time) &&
		    !was_made_after(qp, link->link) && failure_got_no_answer(qp))
			qp->link_away = link;
	}
}
