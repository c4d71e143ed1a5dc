// SPDX-License-Identifier: GPL-2.0
/* Printing records as text, in the manner of iproute2. */
#include "rdmastat.h"

void print_text(const char *text)
{
	char *harmless = text_make_harmless(text);

	fputs(harmless, stdout);
	free(harmless);
}

/* Print " key value", if the record has @key. */
void print_field(struct json_object *record, const char *key)
{
	if (!get(record, key))
		return;
	printf(" %s ", key);
	print_text(get_text(record, key));
}

/* The same for each of @keys, which ends with NULL. */
void print_fields(struct json_object *record, const char * const *keys)
{
	for (; *keys; keys++)
		print_field(record, *keys);
}

void print_link(struct json_object *record)
{
	fputs(get_number(record, "port") ? "link " : "dev ", stdout);
	print_text(get_text(record, "ifname"));
	if (get_number(record, "port"))
		printf("/%s", get_text(record, "port"));
}

void print_owner(struct json_object *record)
{
	static const char * const keys[] = { "netns", "inode", "pid", "comm", "cgroup", NULL };

	if (!get(record, "inode"))
		fputs(" netns (exited)", stdout);
	print_fields(record, keys);
}

void print_stale(struct json_object *record)
{
	const char *before = " STALE ";

	for_each(family, get(record, "stale")) {
		printf("%s%s", before, json_object_get_string(family));
		before = ",";
	}
}

void print_counters(struct json_object *counters)
{
	json_object_object_foreach(counters, name, value)
		printf("    %-34s %s\n", name, json_object_get_string(value));
}
