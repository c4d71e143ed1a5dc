// SPDX-License-Identifier: GPL-2.0
/* rdmastat explain */
#include <fnmatch.h>

#include "catalog.h"
#include "rdmastat.h"

#define WIDTH	74

static void print_wrapped(const char *text)
{
	for (const char *line = text; *line; line = text)
		printf("    %.*s\n", text_next_line(&text, WIDTH), line);
}

static void print(struct json_object *record)
{
	printf("%s (%s): %s, unit: %s\n", get_text(record, "name"), get_text(record, "group"),
	       get_text(record, "kind"), get_text(record, "unit"));
	print_wrapped(get_text(record, "meaning"));
	print_wrapped(get_text(record, "check"));
}

static bool add_matches(struct json_object *records, const char *pattern)
{
	size_t before = json_length(records);
	struct json_object *record;

	for (const struct catalog_entry *entry = catalog; entry->name; entry++) {
		if (fnmatch(pattern, entry->name, FNM_CASEFOLD))
			continue;
		record = append(records, new_object());
		add_text(record, "name", entry->name);
		add_text(record, "group", entry->group);
		add_text(record, "kind", entry->kind);
		add_text(record, "unit", entry->unit);
		add_text(record, "meaning", entry->meaning);
		add_text(record, "check", entry->check);
	}
	return json_length(records) > before;
}

static int run(const struct command *command, char **words)
{
	struct json_object *records = new_array();

	if (!*words)
		add_matches(records, "*");
	for (; *words; words++)
		if (!add_matches(records, *words))
			fail(EXIT_FAILURE, "no counter is named \"%s\", try a wildcard: '*%s*'",
			     *words, *words);
	present(command, records);
	return EXIT_SUCCESS;
}

const struct command explain_command = {
	.name = "explain",
	.arguments = "[NAME...]",
	.summary = "what a counter means, and what to check",
	.options = "o",
	.run = run,
	.print = print,
};
