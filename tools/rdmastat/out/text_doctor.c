// SPDX-License-Identifier: GPL-2.0
/* What "doctor" finds, as text. Whoever keeps only the first line has the worst. */
#include "out/fields.h"
#include "out/text_doctor.h"
#include "util/text.h"

#define MAX_FINDINGS	12
#define MAX_MENTIONS	4
#define INDENT		14

static void print_detail(const char *key, const char *text)
{
	char label[INDENT + 1];

	snprintf(label, sizeof(label), "    %-*s", INDENT - 4, key);
	print_paragraph(label, INDENT, text);
}

static void print_mentions(struct obstack *arena, const char *key, const struct mention *mentions,
			   const char *separator)
{
	unsigned int count = 0;

	if (!mentions)
		return;

	for_each_mention(each, mentions)
		if (count++ < MAX_MENTIONS)
			obstack_printf(arena, "%s%s", count > 1 ? separator : "", each->text);
	if (count > MAX_MENTIONS)
		obstack_printf(arena, "%sand %u more", separator, count - MAX_MENTIONS);
	print_detail(key, arena_finish_text(arena));
}

/* The sentence may have named the only one. */
static bool is_named(const struct finding *finding, const struct mention *mentions,
		     const char *placeholder)
{
	return HASH_COUNT(mentions) == 1 &&
	       strstr(finding_infos[finding->kind].sentence, placeholder);
}

static void print_finding(const struct diagnosis *diagnosis, const struct finding *finding)
{
	struct obstack *arena = diagnosis->arena;
	const char *severity = severity_names[finding_infos[finding->kind].severity];
	const char *sentence = finding_sentence(diagnosis, finding);

	print_paragraph(arena_printf(arena, "%s: ", severity), 4, sentence);
	if (!is_named(finding, finding->jobs, "%j"))
		print_mentions(arena, "jobs:", finding->jobs, ", ");
	if (!is_named(finding, finding->peers, "%p"))
		print_mentions(arena, "peers:", finding->peers, ", ");
	print_mentions(arena, "evidence:", finding->evidence, "; ");
	print_detail("next:", finding->check);
}

static void print_healthy(const struct diagnosis *diagnosis)
{
	printf("healthy: nothing is wrong with this node's RDMA, on %u active link%s",
	       diagnosis->active_links, text_plural(diagnosis->active_links));
	if (diagnosis->links > diagnosis->active_links)
		printf(" of %u", diagnosis->links);
	puts(".");
}

void text_print_diagnosis(const struct diagnosis *diagnosis)
{
	unsigned int count = 0;

	if (diagnosis->verdict == VERDICT_HEALTHY)
		print_healthy(diagnosis);

	/* A crowd of warnings must not hide that something is unknown. */
	for_each(const struct finding, finding, diagnosis->findings)
		if (finding_infos[finding->kind].severity != SEVERITY_WARNING ||
		    count++ < MAX_FINDINGS)
			print_finding(diagnosis, finding);
	if (count > MAX_FINDINGS)
		printf("There are %u more warnings: see \"rdmastat -j doctor\".\n",
		       count - MAX_FINDINGS);
}
