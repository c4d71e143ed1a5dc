// SPDX-License-Identifier: GPL-2.0
/* rdmastat mr */
#include "rdmastat.h"

static int compare(struct json_object *a, struct json_object *b, const char *key)
{
	uint64_t x = get_number(a, key), y = get_number(b, key);

	return (x > y) - (x < y);
}

/* Most faults first, and MRs without counters last. */
static int by_faults(const void *first, const void *second)
{
	struct json_object *a = *(struct json_object * const *)first;
	struct json_object *b = *(struct json_object * const *)second;

	return compare(b, a, "page_faults") ?: !get(a, "page_faults") - !get(b, "page_faults") ?:
	       compare(a, b, "ifindex") ?: compare(a, b, "mrn");
}

static struct json_object *gather(void)
{
	struct json_object *records;

	genl_begin_sample();
	records = genl_dump(RDMASTAT_CMD_MR_GET);
	json_object_array_sort(records, by_faults);
	filter_counters(records);
	return records;
}

static void print(struct json_object *record)
{
	static const char * const counters[] = {
		"page_faults", "page_faults_handled", "page_invalidations",
		"page_invalidations_handled", "page_prefetch", NULL
	};

	print_link(record);
	print_field(record, "mrn");
	if (get_number(record, "size") == UINT64_MAX)
		fputs(" size implicit", stdout);
	else
		print_field(record, "size");
	print_owner(record);
	for (int i = 0; counters[i]; i++) {
		if (get(record, counters[i])) {
			fputs("\n   ", stdout);
			print_fields(record, counters);
			break;
		}
	}
	putchar('\n');
}

const struct command mr_command = {
	.name = "mr",
	.summary = "memory regions and their owners, by page faults",
	.options = "co",
	.gather = gather,
	.print = print,
	.if_empty = "there are no memory regions",
};
