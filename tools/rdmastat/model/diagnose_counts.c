// SPDX-License-Identifier: GPL-2.0
/* What the counters that are rising point to. doctor.rst lists the thresholds. */
#include <sys/param.h>

#include "model/diagnose_counts.h"
#include "model/symptoms.h"
#include "util/text.h"

/* A second. A healthy link has an error now and then, and a healthy job retries. */
#define DAMAGE_RATE		1
#define TIMEOUT_RATE		1
#define ERROR_RATE		10
#define MARK_RATE		100
#define THRASH_RATE		100
#define PAUSE_FRAME_RATE	10000
#define WAIT_RATE		100000
#define PAUSED_MICROSECONDS	100000
/* For each packet of the port, if those are counted. */
#define LOSS_SHARE		0.0001
#define MARK_SHARE		0.01
#define WAIT_TICKS		10
/* In all. */
#define MIN_DAMAGE		3
#define WORN_DAMAGE		1000
#define WORN_FLAPS		5

#define DAMAGE_SIGNS	(BIT(SYMPTOM_DAMAGE) | BIT(SYMPTOM_FLAP))
#define LOSS_SIGNS	(BIT(SYMPTOM_LOSS) | BIT(SYMPTOM_TIMEOUT))
#define PAUSING_SIGNS	(BIT(SYMPTOM_PAUSING) | BIT(SYMPTOM_PAUSING_FRAMES))
#define CONGESTION_SIGNS	(BIT(SYMPTOM_PAUSED) | BIT(SYMPTOM_PAUSED_FRAMES) | \
				 BIT(SYMPTOM_MARKED) | BIT(SYMPTOM_WAITING) | BIT(SYMPTOM_DISCARD))

/* Several counters may count one event, so each symptom has the highest of its counters. */
struct signs {
	double rates[NUM_SYMPTOMS];
	uint64_t gains[NUM_SYMPTOMS], totals[NUM_SYMPTOMS];
	bool counted[NUM_SYMPTOMS], stuck[NUM_SYMPTOMS];
	double by_role[NUM_ROLES];
};

static void add_signs(struct signs *signs, const struct record *record)
{
	for_each_value(value, record) {
		const struct counter_info *info = value->counter->info;
		enum symptom symptom = symptom_of(value->counter);

		signs->counted[symptom] = true;
		signs->stuck[symptom] |= value->saturated;
		signs->rates[symptom] = MAX(signs->rates[symptom], value->rate);
		signs->gains[symptom] = MAX(signs->gains[symptom], value->gain);
		signs->totals[symptom] = MAX(signs->totals[symptom], value->total);
		if (info)
			signs->by_role[info->role] = MAX(signs->by_role[info->role], value->rate);
	}
}

static struct signs signs_of(const struct record *record)
{
	struct signs signs = {};

	add_signs(&signs, record);
	return signs;
}

/* Those of @symptoms, a mask, that have risen. */
static void cite(struct diagnosis *diagnosis, struct finding *finding, const struct record *record,
		 unsigned int symptoms)
{
	for_each_value(value, record) {
		if (!value->gain || !(symptoms & BIT(symptom_of(value->counter))))
			continue;
		mention(diagnosis, &finding->evidence,
			arena_printf(diagnosis->arena, "%s rose by %ju in %.1f s",
				     value->counter->name, value->gain, diagnosis->seconds));
		finding->weight += value->rate;
	}
}

static struct finding *of_port(struct diagnosis *diagnosis, enum finding_kind kind,
			       const struct record *record)
{
	return finding_get(diagnosis, kind, record->ifname, record->key.port, "");
}

static void cite_totals(struct diagnosis *diagnosis, struct finding *finding,
			const struct record *link)
{
	for_each_value(value, link)
		if (value->total && (DAMAGE_SIGNS & BIT(symptom_of(value->counter))))
			mention(diagnosis, &finding->evidence,
				arena_printf(diagnosis->arena, "%s is at %ju", value->counter->name,
					     value->total));
}

static void examine_cable(struct diagnosis *diagnosis, const struct record *link)
{
	struct finding *finding = finding_of_own_link(diagnosis, link);
	struct signs signs = signs_of(link);

	if (!finding && (signs.gains[SYMPTOM_FLAP] || (signs.gains[SYMPTOM_DAMAGE] >= MIN_DAMAGE &&
						       signs.rates[SYMPTOM_DAMAGE] >= DAMAGE_RATE)))
		finding = of_port(diagnosis, FINDING_BAD_CABLE, link);
	if (!finding && (signs.stuck[SYMPTOM_DAMAGE] || signs.stuck[SYMPTOM_FLAP]))
		finding = of_port(diagnosis, FINDING_STUCK, link);
	if (!finding && (signs.totals[SYMPTOM_DAMAGE] >= WORN_DAMAGE ||
			 signs.totals[SYMPTOM_FLAP] >= WORN_FLAPS))
		finding = of_port(diagnosis, FINDING_WORN_CABLE, link);
	if (!finding)
		return;

	cite(diagnosis, finding, link, DAMAGE_SIGNS);
	if (finding->kind != FINDING_BAD_CABLE)
		cite_totals(diagnosis, finding, link);
}

void diagnose_links(struct diagnosis *diagnosis, const struct sample *sample)
{
	for_each(const struct record, link, sample->records[RECORD_LINK]) {
		examine_cable(diagnosis, link);
		if (signs_of(link).rates[SYMPTOM_OTHER] >= ERROR_RATE)
			cite(diagnosis, of_port(diagnosis, FINDING_ERRORS, link), link,
			     BIT(SYMPTOM_OTHER));
	}
}

/* Only mlx5 says for how long. */
static bool is_paused(const struct signs *signs, enum symptom time, enum symptom frames)
{
	return signs->counted[time] ? signs->rates[time] >= PAUSED_MICROSECONDS :
				      signs->rates[frames] >= PAUSE_FRAME_RATE;
}

static double packets_of(const struct signs *signs)
{
	return signs->by_role[ROLE_TX_PACKETS] + signs->by_role[ROLE_RX_PACKETS];
}

static bool is_congested(const struct signs *signs)
{
	const double *rates = signs->rates;

	return is_paused(signs, SYMPTOM_PAUSED, SYMPTOM_PAUSED_FRAMES) ||
	       rates[SYMPTOM_DISCARD] >= ERROR_RATE ||
	       rates[SYMPTOM_MARKED] >= MAX(MARK_RATE, MARK_SHARE * packets_of(signs)) ||
	       rates[SYMPTOM_WAITING] >=
			MAX(WAIT_RATE, WAIT_TICKS * signs->by_role[ROLE_TX_PACKETS]);
}

static struct finding *cite_port(struct diagnosis *diagnosis, struct finding *finding,
				 const struct record *port, const struct record *link,
				 unsigned int symptoms)
{
	cite(diagnosis, finding, port, symptoms);
	if (link)
		cite(diagnosis, finding, link, symptoms);
	return finding;
}

/* Returns the finding that explains the port's retransmissions, if one does. */
static struct finding *examine_fabric(struct diagnosis *diagnosis, const struct sample *sample,
				      const struct record *port)
{
	const struct record *link = sample_find(sample, RECORD_LINK, &port->key);
	struct finding *cause = finding_of_own_link(diagnosis, port), *congestion = NULL;
	struct signs signs = signs_of(port);

	if (link)
		add_signs(&signs, link);
	if (is_paused(&signs, SYMPTOM_PAUSING, SYMPTOM_PAUSING_FRAMES))
		cite_port(diagnosis, of_port(diagnosis, FINDING_SLOW_NODE, port), port, link,
			  PAUSING_SIGNS);
	/* A port that is down discards what it is given. */
	if (is_congested(&signs) && !(link && link->link->lost))
		congestion = cite_port(diagnosis, of_port(diagnosis, FINDING_CONGESTION, port),
				       port, link, CONGESTION_SIGNS);

	cause = cause ?: congestion;
	if (!cause && signs.rates[SYMPTOM_LOSS] >= MAX(ERROR_RATE, LOSS_SHARE * packets_of(&signs)))
		cause = of_port(diagnosis, FINDING_LOSS, port);
	return cause ? cite_port(diagnosis, cause, port, link, LOSS_SIGNS) : NULL;
}

/* A port stands for its jobs where they cannot be told apart. */
static const char *job_of(const struct record *record)
{
	return record->kind == RECORD_PORT ? NULL :
	       record->owner.identity ? record->owner.identity->name : "(host)";
}

static struct finding *of_job(struct diagnosis *diagnosis, enum finding_kind kind,
			      const struct record *record)
{
	struct finding *finding = finding_get(diagnosis, kind, record->ifname, record->key.port,
					      job_of(record) ?: "");

	mention(diagnosis, &finding->jobs, job_of(record));
	return finding;
}

/* Counters do not tell which, so these are all that it is connected to. */
static void mention_peers(struct diagnosis *diagnosis, struct finding *finding,
			  const struct sample *sample, const struct record *owner)
{
	for_each(const struct record, qp, finding->failures ? NULL : sample->records[RECORD_QP])
		if (records_share_port(qp, owner) && owner->kind == RECORD_OWNER &&
		    !strcmp(record_owner_name(qp), record_owner_name(owner)))
			mention(diagnosis, &finding->peers, qp->connection->peer);
}

/* Whether the records of its failures have said it already. */
static bool has_failures(const struct diagnosis *diagnosis, const struct record *record)
{
	const char *job = job_of(record);
	const struct mention *found = NULL;

	for_each(const struct finding, finding, diagnosis->findings) {
		if (!finding->failures || finding->port != record->key.port ||
		    strcmp(finding->ifname, record->ifname))
			continue;
		if (job)
			HASH_FIND_STR(finding->jobs, job, found);
		if (found || !job)
			return true;
	}
	return false;
}

static void examine_job(struct diagnosis *diagnosis, const struct sample *sample,
			const struct record *record, struct finding *path)
{
	static const struct {
		enum symptom symptom;
		/* 0 for one that ends a QP. */
		double rate;
		enum finding_kind kind;
		bool of_peer;
	} rules[] = {
		{ SYMPTOM_GAVE_UP, 0, FINDING_DEAD_PEER, true },
		{ SYMPTOM_NEVER_READY, 0, FINDING_NOT_READY, true },
		{ SYMPTOM_WRONG_KEY, 0, FINDING_WRONG_KEY, false },
		{ SYMPTOM_TIMEOUT, TIMEOUT_RATE, FINDING_TIMEOUTS, true },
		{ SYMPTOM_NOT_READY, ERROR_RATE, FINDING_NOT_READY, true },
		{ SYMPTOM_NO_RECEIVE, ERROR_RATE, FINDING_NO_RECEIVES, false },
		{ SYMPTOM_OTHER, ERROR_RATE, FINDING_ERRORS, false },
	};
	struct signs signs = signs_of(record);
	bool failed = has_failures(diagnosis, record);

	if (path && (signs.gains[SYMPTOM_LOSS] || signs.gains[SYMPTOM_TIMEOUT] ||
		     signs.gains[SYMPTOM_GAVE_UP]))
		mention(diagnosis, &path->jobs, job_of(record));

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		enum symptom symptom = rules[i].symptom;
		bool timed_out = symptom == SYMPTOM_TIMEOUT || symptom == SYMPTOM_GAVE_UP;
		struct finding *finding;

		if (!signs.gains[symptom] || signs.rates[symptom] < rules[i].rate ||
		    (failed && (timed_out || !rules[i].rate)) || (path && timed_out) ||
		    (symptom == SYMPTOM_TIMEOUT && signs.gains[SYMPTOM_GAVE_UP]))
			continue;
		finding = of_job(diagnosis, rules[i].kind, record);
		cite(diagnosis, finding, record, BIT(symptom));
		if (rules[i].of_peer)
			mention_peers(diagnosis, finding, sample, record);
	}
}

static void examine_port(struct diagnosis *diagnosis, const struct sample *sample,
			 const struct record *port)
{
	struct finding *path = examine_fabric(diagnosis, sample, port);
	const struct device *device = sample_find_device(sample, port->key.ifindex);
	bool has_owners = false;

	for_each(const struct record, owner, sample->records[RECORD_OWNER]) {
		if (!records_share_port(owner, port) || !owner->num_values)
			continue;
		has_owners = true;
		if (!record_has_moved(owner))
			continue;
		/* Without sets, the host's counts are anybody's. */
		examine_job(diagnosis, sample,
			    record_is_hosts(owner) && !device->has_missed_binds ? port : owner,
			    path);
	}
	if (!has_owners)
		examine_job(diagnosis, sample, port, path);
}

/* First touches fault too, but then nothing is taken away. */
static void examine_mr(struct diagnosis *diagnosis, const struct record *mr)
{
	struct signs signs = signs_of(mr);
	struct finding *finding;

	if (MIN(signs.by_role[ROLE_FAULTS], signs.by_role[ROLE_INVALIDATIONS]) < THRASH_RATE)
		return;

	finding = of_job(diagnosis, FINDING_THRASH, mr);
	finding->weight += signs.by_role[ROLE_FAULTS];
	mention(diagnosis, &finding->evidence,
		arena_printf(diagnosis->arena, "mrn %ju faults %.0f pages a second, and loses %.0f",
			     mr->key.id, signs.by_role[ROLE_FAULTS],
			     signs.by_role[ROLE_INVALIDATIONS]));
}

/* Only the last outage is dated, so an earlier one may be why peers went silent. */
static void cite_own_drops(struct diagnosis *diagnosis, const struct record *link)
{
	uint64_t drops = signs_of(link).totals[SYMPTOM_FLAP];

	for_each(struct finding, finding, drops ? diagnosis->findings : NULL)
		if ((finding->kind == FINDING_DEAD_PEER || finding->kind == FINDING_ISOLATED) &&
		    finding->port == link->key.port && !strcmp(finding->ifname, link->ifname))
			mention(diagnosis, &finding->evidence,
				arena_printf(diagnosis->arena,
					     "this port's own link has dropped too, %ju time%s in all",
					     drops, text_plural(drops)));
}

/* After the links and the failures. */
void diagnose_traffic(struct diagnosis *diagnosis, const struct sample *sample)
{
	for_each(const struct record, port, sample->records[RECORD_PORT])
		examine_port(diagnosis, sample, port);
	for_each(const struct record, link, sample->records[RECORD_LINK])
		cite_own_drops(diagnosis, link);
	for_each(const struct record, mr, sample->records[RECORD_MR])
		if (record_has_moved(mr))
			examine_mr(diagnosis, mr);
}
