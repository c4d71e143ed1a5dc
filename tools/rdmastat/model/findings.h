/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_FINDINGS_H
#define _RDMASTAT_MODEL_FINDINGS_H

#include "model/sample.h"

/* Only a fault is a reason to take the node out of service. */
enum severity { SEVERITY_FAULT, SEVERITY_WARNING, SEVERITY_UNKNOWN, SEVERITY_NOTE };

/* A node is fit if only a job, a peer or the fabric has trouble. */
enum verdict { VERDICT_HEALTHY, VERDICT_FIT, VERDICT_UNKNOWN, VERDICT_FAULTY };

enum finding_kind {
#define FINDING(kind, ...)	FINDING_##kind,
#include "model/findings.def"
#undef FINDING
};

struct finding_info {
	const char *name;
	enum severity severity;
	const char *whose, *sentence, *check;
};

/* Texts in the order in which they came, each once. */
struct mention {
	const char *text;
	UT_hash_handle hh;
};

struct finding {
	enum finding_kind kind;
	/* NULL and 0 where it is of the whole node, or device. */
	const char *ifname;
	uint32_t port;
	/* The job or peer that tells it from others of its kind and link, or "". */
	const char *subject;
	struct mention *jobs, *peers, *evidence;
	/* Of its QPs that have failed: how many, and the first. */
	unsigned int failures;
	const struct connection *first;
	const char *check;
	/* Orders those of one kind. */
	double weight;
	struct finding *next;
};

/* It is in @arena. */
struct diagnosis {
	struct obstack *arena;
	/* The worst is first. */
	struct finding *findings;
	enum verdict verdict;
	double seconds;
	unsigned int links, active_links;
};

#define for_each_mention(item, mentions) \
	for (const struct mention *(item) = (mentions); item; item = (item)->hh.next)

extern const struct finding_info finding_infos[];
extern const char * const severity_names[];

struct finding *finding_find(const struct diagnosis *diagnosis, enum finding_kind kind,
			     const char *ifname, uint32_t port, const char *subject);
struct finding *finding_get(struct diagnosis *diagnosis, enum finding_kind kind,
			    const char *ifname, uint32_t port, const char *subject);
struct finding *finding_of_own_link(const struct diagnosis *diagnosis, const struct record *record);
void mention(struct diagnosis *diagnosis, struct mention **mentions, const char *text);
const char *finding_sentence(const struct diagnosis *diagnosis, const struct finding *finding);
void diagnosis_finish(struct diagnosis *diagnosis);
bool diagnosis_has(const struct diagnosis *diagnosis, enum severity severity);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
