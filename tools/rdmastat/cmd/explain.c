// SPDX-License-Identifier: GPL-2.0
/* rdmastat explain */
#include <fnmatch.h>

#include "cmd/explain.h"
#include "model/causes.h"
#include "out/file.h"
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

static void add_matches(struct obstack *entries, const char *pattern)
{
	bool found = false, common = false;

	for (const struct counter_info *info = catalog; info->name; info++) {
		if (!fnmatch(pattern, info->name, FNM_CASEFOLD) ||
		    !fnmatch(info->name, pattern, FNM_CASEFOLD)) {
			obstack_ptr_grow(entries, info);
			found = true;
			common |= info->driver == DRIVER_ANY;
		}
	}
	if (!found && catalog_find(DRIVER_MLX5, pattern)) {
		obstack_ptr_grow(entries, catalog_find(DRIVER_MLX5, pattern));
		return;
	}
	/* Some vendors name a counter after a completion status. */
	if (!common)
		found |= add_causes(entries, pattern);
	if (!found)
		fail(EXIT_FAILURE, "no counter is named \"%s\", try a wildcard: '*%s*'", pattern,
		     pattern);
}

int run_explain(const struct options *options, char **words)
{
	struct obstack entries;

	arena_init(&entries);
	if (!*words)
		add_matches(&entries, "*");
	for (; *words; words++)
		add_matches(&entries, *words);
	obstack_ptr_grow(&entries, NULL);

	output_begin(options->output);
	options->printer->catalog(obstack_finish(&entries));
	output_end();
	arena_free(&entries);
	return EXIT_SUCCESS;
}
