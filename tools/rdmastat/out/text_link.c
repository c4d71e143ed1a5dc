// SPDX-License-Identifier: GPL-2.0
/* Links as text. */
#include "model/link.h"
#include "out/fields.h"
#include "out/text_link.h"
#include "util/text.h"

static void print_throughput(const struct record *record, const char *key, const char *name)
{
	const struct value *bytes = record_value(record, name, 0);
	char human[HUMAN_SIZE];
	double bits;

	if (!bytes)
		return;
	if (!bytes->has_rate || record->stale) {
		print_field(key, "unknown");
		return;
	}

	bits = bytes->rate * 8;
	print_field(key, bits < 999.5 ? "<1 kb/s" : text_human(human, bits, "b/s"));
	if (link_has_rate(record->link))
		print_formatted(NULL, "(%.0f%%)", bits / record->link->mbps / 1e4);
}

static void print_value(const struct value *value)
{
	char human[HUMAN_SIZE];

	printf("    %-34s %ju", value->counter->name, value->total);
	if (value->saturated)
		fputs(" or more: stuck at its ceiling", stdout);
	else if (value->has_rate && value->rate)
		printf(" (%s)", text_human(human, value->rate, counter_rate_unit(value->counter)));
	putchar('\n');
}

static void print_values(const struct record *record, bool zeros)
{
	bool errors = false;

	for_each_value(value, record) {
		errors |= counter_is(value->counter, KIND_ERROR) && value->total;
		if (value->total || zeros)
			print_value(value);
	}
	if (!errors && !zeros)
		puts(link_counts_errors(record) ? "    (no errors)" :
						  "    (no counters of errors can be read)");
}

static void print_outage(const struct link *link)
{
	struct obstack arena;

	arena_init(&arena);
	if (link->dropped_at)
		printf("    %s\n", link_describe_outage(&arena, link));
	arena_free(&arena);
}

void text_print_links(const struct record *links, bool zeros)
{
	for_each(const struct record, record, links) {
		const struct link *link = record->link;

		print_link(record->ifname, record->key.port);
		print_field("state", link_state_name(link));
		print_field("physical_state", link_phys_state_name(link));
		if (link_has_rate(link))
			print_formatted("rate", "%g Gb/s", link->mbps / 1e3);
		print_end(record);

		print_indent();
		print_field(NULL, link_layer_name(link));
		print_field("netdev", link->netdev);
		print_field("pci", link->pci);
		if (record_value(record, LINK_TX_BYTES, 0))
			print_break();
		print_throughput(record, "tx", LINK_TX_BYTES);
		print_throughput(record, "rx", LINK_RX_BYTES);
		putchar('\n');
		print_outage(link);
		print_values(record, zeros);
	}
}
