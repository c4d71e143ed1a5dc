// SPDX-License-Identifier: GPL-2.0
/* Keeping what "doctor" finds, and putting it into words. */
#include "model/causes.h"
#include "model/findings.h"
#include "util/text.h"

const struct finding_info finding_infos[] = {
#define FINDING(kind, name, severity, ...) \
	[FINDING_##kind] = { name, SEVERITY_##severity, __VA_ARGS__ },
#include "model/findings.def"
#undef FINDING
};

const char * const severity_names[] = { "fault", "warning", "unknown", "note" };

/* A @subject of NULL is any. */
struct finding *finding_find(const struct diagnosis *diagnosis, enum finding_kind kind,
			     const char *ifname, uint32_t port, const char *subject)
{
	for_each(struct finding, finding, diagnosis->findings)
		if (finding->kind == kind && finding->port == port &&
		    !strcmp(finding->ifname ?: "", ifname ?: "") &&
		    (!subject || !strcmp(finding->subject, subject)))
			return finding;
	return NULL;
}

/* Adds it if it is not there. */
struct finding *finding_get(struct diagnosis *diagnosis, enum finding_kind kind,
			    const char *ifname, uint32_t port, const char *subject)
{
	struct finding *finding = finding_find(diagnosis, kind, ifname, port, subject);

	if (finding)
		return finding;

	finding = arena_new(diagnosis->arena, struct finding);
	finding->kind = kind;
	finding->ifname = ifname;
	finding->port = port;
	finding->subject = subject;
	finding->check = finding_infos[kind].check;
	LL_APPEND(diagnosis->findings, finding);
	return finding;
}

/* What would explain, on this node, that a port's packets get no answer. NULL if nothing. */
struct finding *finding_of_own_link(const struct diagnosis *diagnosis, const struct record *record)
{
	return finding_find(diagnosis, FINDING_LINK_DOWN, record->ifname, record->key.port, NULL) ?:
	       finding_find(diagnosis, FINDING_BAD_CABLE, record->ifname, record->key.port, NULL);
}

/* @text may be NULL, and is not copied. */
void mention(struct diagnosis *diagnosis, struct mention **mentions, const char *text)
{
	struct mention *entry;

	if (!text)
		return;

	HASH_FIND_STR(*mentions, text, entry);
	if (entry)
		return;
	entry = arena_new(diagnosis->arena, struct mention);
	entry->text = text;
	HASH_ADD_KEYPTR(hh, *mentions, text, strlen(text), entry);
}

static void add_link(struct obstack *arena, const struct finding *finding)
{
	obstack_printf(arena, "%s", finding->ifname ?: "this node");
	if (finding->port)
		obstack_printf(arena, "/%u", finding->port);
}

static void add_jobs(struct obstack *arena, const struct mention *jobs)
{
	if (HASH_COUNT(jobs) > 1)
		obstack_printf(arena, "%u jobs", HASH_COUNT(jobs));
	else
		obstack_printf(arena, "%s", jobs ? jobs->text : "Something");
}

static void add_peers(struct obstack *arena, const struct finding *finding)
{
	const struct mention *peers = finding->peers;

	if (finding->kind == FINDING_ISOLATED)
		obstack_printf(arena, "%u peers, first %s,", HASH_COUNT(peers), peers->text);
	else if (HASH_COUNT(peers) == 1)
		obstack_printf(arena, "the peer %s", peers->text);
	else
		obstack_printf(arena, "a peer");
}

const char *finding_sentence(const struct diagnosis *diagnosis, const struct finding *finding)
{
	struct obstack *arena = diagnosis->arena;

	for (const char *c = finding_infos[finding->kind].sentence; *c; c++) {
		if (*c != '%')
			obstack_1grow(arena, *c);
		else if (*++c == 'l')
			add_link(arena, finding);
		else if (*c == 'j')
			add_jobs(arena, finding->jobs);
		else
			add_peers(arena, finding);
	}
	return arena_finish_text(arena);
}

static const char *describe_failures(struct obstack *arena, const struct finding *finding)
{
	const struct cause *cause = cause_of(finding->first->cause);
	const char *date = text_date(arena, finding->first->time);

	obstack_printf(arena, "%u QP%s failed%s at %s", finding->failures,
		       text_plural(finding->failures), finding->failures > 1 ? ", the first" : "",
		       date);
	if (cause_is_status(finding->first->cause))
		obstack_printf(arena, " with %s (%u)", cause->info.name, finding->first->cause);
	else if (cause->info.group)
		obstack_printf(arena, " with %s", cause->info.name);
	else if (finding->first->rose)
		obstack_printf(arena, ", when its set counted %s", finding->first->rose);
	return arena_finish_text(arena);
}

static int worst_first(const struct finding *a, const struct finding *b)
{
	return compare(a->kind, b->kind) ?: compare(b->failures, a->failures) ?:
	       compare(b->weight, a->weight);
}

void diagnosis_finish(struct diagnosis *diagnosis)
{
	for_each(struct finding, finding, diagnosis->findings)
		if (finding->failures)
			mention(diagnosis, &finding->evidence,
				describe_failures(diagnosis->arena, finding));
	LL_SORT(diagnosis->findings, worst_first);

	if (diagnosis_has(diagnosis, SEVERITY_FAULT))
		diagnosis->verdict = VERDICT_FAULTY;
	else if (diagnosis_has(diagnosis, SEVERITY_UNKNOWN))
		diagnosis->verdict = VERDICT_UNKNOWN;
	else if (diagnosis_has(diagnosis, SEVERITY_WARNING))
		diagnosis->verdict = VERDICT_FIT;
	else
		diagnosis->verdict = VERDICT_HEALTHY;
}

bool diagnosis_has(const struct diagnosis *diagnosis, enum severity severity)
{
	for_each(const struct finding, finding, diagnosis->findings)
		if (finding_infos[finding->kind].severity == severity)
			return true;
	return false;
}

/* Before its arena is freed. */
void diagnosis_free(struct diagnosis *diagnosis)
{
	for_each(struct finding, finding, diagnosis->findings) {
		HASH_CLEAR(hh, finding->jobs);
		HASH_CLEAR(hh, finding->peers);
		HASH_CLEAR(hh, finding->evidence);
	}
}
