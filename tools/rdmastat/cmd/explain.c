// SPDX-License-Identifier: GPL-2.0
/* rdmastat explain */
#include <fnmatch.h>

#include "cmd/explain.h"
#include "model/causes.h"
#include "model/terms.h"
#include "out/file.h"
#include "util/nearest.h"
#include "util/text.h"

static const char *after_word(const char *name)
{
	return strchr(name, '_') + 1;
}

static bool names_cause(const char *pattern, uint32_t number)
{
	const struct cause *cause = cause_of(number);
	const char *name = cause->info.name;
	unsigned int typed;

	if (!cause->info.group)
		return false;
	if (text_parse_number(pattern, UINT_MAX, &typed))
		return typed == number && cause_is_status(number);

	/* The kernel says IB_WC_, and messages often leave out the prefix. */
	if (!strncasecmp(pattern, "IB_", 3))
		pattern += 3;
	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, after_word(name), FNM_CASEFOLD) ||
	       !fnmatch(pattern, after_word(after_word(name)), FNM_CASEFOLD) ||
	       !strcasecmp(pattern, cause->words);
}

static bool add_causes(struct obstack *entries, const char *pattern)
{
	bool found = false;

	for (uint32_t number = 0; number < RDMASTAT_NUM_CAUSES; number++) {
		if (names_cause(pattern, number)) {
			obstack_ptr_grow(entries, &cause_of(number)->info);
			found = true;
		}
	}
	return found;
}

/* Returns whether there were any, and in *@common if one is of no particular vendor. */
static bool add_counters(struct obstack *entries, const char *pattern, bool *common)
{
	const struct counter_info *represented = catalog_find(DRIVER_MLX5, pattern);
	bool found = false;

	for (const struct counter_info *info = catalog; info->name; info++) {
		if (!fnmatch(pattern, info->name, FNM_CASEFOLD) ||
		    !fnmatch(info->name, pattern, FNM_CASEFOLD)) {
			obstack_ptr_grow(entries, info);
			found = true;
			*common |= info->driver == DRIVER_ANY;
		}
	}
	if (!found && represented) {
		obstack_ptr_grow(entries, represented);
		*common = true;
	}
	return found || represented;
}

static bool add_terms(struct obstack *entries, const char *pattern, bool wildcards)
{
	bool found = false;

	for (const struct counter_info *term = terms; term->name; term++) {
		if (wildcards ? !fnmatch(pattern, term->name, FNM_CASEFOLD) :
				!strcasecmp(pattern, term->name)) {
			obstack_ptr_grow(entries, term);
			found = true;
		}
	}
	return found;
}

/* A metric has an underscore for whatever else a counter's name may have. */
static bool add_counters_of_metric(struct obstack *entries, const char *metric)
{
	static const char suffix[] = "_total";
	const char *name = metric_counter_name(metric);
	bool found, common = false;
	char *pattern;
	size_t length;

	if (!name)
		return false;

	pattern = need(strdup(name));
	length = strlen(pattern);
	found = add_counters(entries, pattern, &common);
	if (!found && length > strlen(suffix) && !strcmp(name + length - strlen(suffix), suffix))
		pattern[length - strlen(suffix)] = '\0';
	found = found || add_counters(entries, pattern, &common);
	for (char *c = pattern; (c = strchr(c, '_'));)
		*c = '?';
	found = found || add_counters(entries, pattern, &common);
	free(pattern);
	return found;
}

static __noreturn void fail_to_find(const char *pattern)
{
	const char *counter = metric_counter_name(pattern);
	struct nearest term = { .typed = pattern }, nearest = { .typed = counter ?: pattern };

	for (const struct counter_info *info = catalog; info->name; info++)
		nearest_consider(&nearest, info->name);
	for (const struct counter_info *info = terms; info->name; info++)
		nearest_consider(&term, info->name);
	fail(EXIT_FAILURE, "nothing is named \"%s\"%s", pattern,
	     nearest_hint(term.distance < nearest.distance ? &term : &nearest));
}

static void add_matches(struct obstack *entries, char *pattern)
{
	bool common = false, found;

	/* A series may be pasted with its labels. */
	*strchrnul(pattern, '{') = '\0';
	found = add_counters(entries, pattern, &common);
	/* Some vendors name a counter after a completion status. */
	if (!common)
		found |= add_causes(entries, pattern);
	found |= add_terms(entries, pattern, !found);
	if (!found && !add_counters_of_metric(entries, pattern))
		fail_to_find(pattern);
}

int run_explain(const struct options *options, char **words)
{
	struct obstack entries;

	arena_init(&entries);
	if (!*words)
		add_matches(&entries, (char[]){ "*" });
	for (; *words; words++)
		add_matches(&entries, *words);
	obstack_ptr_grow(&entries, NULL);

	output_begin(options->output);
	options->printer->catalog(obstack_finish(&entries));
	output_end();
	arena_free(&entries);
	return EXIT_SUCCESS;
}
