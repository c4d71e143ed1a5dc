// SPDX-License-Identifier: GPL-2.0
/* rdmastat explain */
#include <fnmatch.h>

#include "cmd/explain.h"
#include "out/file.h"

static void add_matches(struct obstack *entries, const char *pattern)
{
	bool found = false;

	for (const struct counter_info *info = catalog; info->name; info++) {
		if (!fnmatch(pattern, info->name, FNM_CASEFOLD)) {
			obstack_ptr_grow(entries, info);
			found = true;
		}
	}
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
