// SPDX-License-Identifier: GPL-2.0
/* Text for people, in the manner of iproute2. */
#include "model/names.h"
#include "out/fields.h"
#include "out/prometheus.h"
#include "out/text.h"
#include "out/text_doctor.h"
#include "out/text_link.h"
#include "out/text_qp.h"
#include "out/text_status.h"
#include "util/shorten.h"
#include "util/text.h"

#define MAX_PATH_WIDTH	64
/* With a rate, that leaves room for a time and a port. */
#define MAX_INLINE_NAME	14

static void print_cgroup(const char *path)
{
	struct obstack arena;

	if (strlen(path) <= MAX_PATH_WIDTH) {
		print_field("cgroup", path);
		return;
	}
	arena_init(&arena);
	print_field("cgroup", shorten(&arena, path, MAX_PATH_WIDTH));
	arena_free(&arena);
}

/* The name of a pod or a container says what its path of hashes would. */
static void print_owner(const struct owner *owner)
{
	const struct identity *identity = owner->identity;

	print_field("netns", owner->inode ? owner->netns : "(exited)");
	print_unless_zero("inode", owner->inode);
	print_unless_zero("pid", owner->pid);
	print_field("comm", owner->comm);
	if (owner->cgroup && !(identity && (identity->pod_uid || identity->container_id)))
		print_cgroup(owner->cgroup);
}

/* Returns how many lines that took. */
static int print_totals(const struct record *record, bool zeros)
{
	int lines = 0;

	for_each_value(value, record) {
		if (value->total || zeros) {
			printf("    %-34s %ju\n", value->counter->name, value->total);
			lines++;
		}
	}
	return lines;
}

static void print_counts(const struct record *record, bool zeros)
{
	if (print_totals(record, zeros))
		return;
	if (record->kind != RECORD_PORT &&
	    (record->usage.uncounted_qps || record->usage.missed_binds))
		puts("    (not counted: its QPs were in no set of its own)");
	else
		puts(record->num_values ? "    (all are zero)" : "    (no counters)");
}

static void print_port(const struct record *record, bool zeros)
{
	print_end(record);
	print_counts(record, zeros);
}

static void print_usage(const struct record *record)
{
	print_unless_zero("sets", record->usage.sets);
	print_unless_zero("qps", record->qps);
	print_unless_zero("missed_binds", record->usage.missed_binds);
	print_unless_zero("uncounted_qps", record->usage.uncounted_qps);
}

static void print_netns(const struct record *record, bool zeros)
{
	const struct identity *identity = record->owner.identity;

	if (identity && identity->name != identity->netns)
		print_field("owner", identity->name);
	print_owner(&record->owner);
	print_usage(record);
	print_end(record);
	print_counts(record, zeros);
}

static void print_identity(const struct record *record, bool zeros)
{
	const struct identity *identity = record->owner.identity;

	print_field("owner", identity->name);
	print_field("kind", owner_kind_name(identity));
	print_field("user", identity->user);
	print_field("comm", identity->comm);
	print_break();
	print_time("start", identity->started);
	if (identity->exited)
		print_time("end", identity->ended);
	print_usage(record);
	print_end(record);

	text_print_mishaps(record);
	print_counts(record, zeros);
}

static void print_resource_owner(const struct owner *owner)
{
	print_owner(owner);
	if (owner->identity)
		print_field("owner", owner->identity->name);
}

/* The first that the catalog has after @after. Each driver has an order of its own. */
static const struct value *next_in_catalog(const struct record *record, const struct value *after)
{
	const struct value *next = NULL;

	for_each_value(value, record) {
		const struct counter_info *info = value->counter->info;

		if (info && (!after || info > after->counter->info) &&
		    (!next || info < next->counter->info))
			next = value;
	}
	return next;
}

static void print_paging(const struct record *record, bool zeros)
{
	const struct value *value = next_in_catalog(record, NULL);
	bool any = false;

	if (!value)
		return;

	print_break();
	for (; value; value = next_in_catalog(record, value)) {
		if (value->total || zeros) {
			print_number(value->counter->name, value->total);
			any = true;
		}
	}
	if (!any)
		print_field(NULL, "(paged on demand, and all are zero)");
}

static void print_mr(const struct record *record, bool zeros)
{
	print_number("mrn", record->key.id);
	if (record->mr.size == IMPLICIT_MR)
		print_field("size", "implicit");
	else
		print_number("size", record->mr.size);
	print_resource_owner(&record->owner);
	print_paging(record, zeros);
	print_end(record);
}

static void print_qpns(const struct record *flow)
{
	struct obstack arena;

	arena_init(&arena);
	for (uint32_t i = 0; i < flow->flow.num_qpns; i++)
		obstack_printf(&arena, "%s%u", i ? "," : "", flow->flow.qpns[i]);
	if (flow->flow.num_qpns < flow->qps)
		obstack_printf(&arena, ",...");
	if (flow->flow.num_qpns)
		print_field("lqpn", arena_finish_text(&arena));
	arena_free(&arena);
}

static void print_flow(const struct record *record)
{
	print_number("id", record->key.id);
	print_resource_owner(&record->owner);
	print_break();
	print_qpns(record);
	print_number("flows", record->flow.flows);
	for_each_value(value, record)
		print_number(value->counter->name, value->total);
	print_end(record);
}

static void print_records(const struct record *records, bool zeros)
{
	for_each(const struct record, record, records) {
		print_link(record->ifname, record->key.port);
		if (record->kind == RECORD_PORT)
			print_port(record, zeros);
		else if (record->kind == RECORD_NETNS)
			print_netns(record, zeros);
		else if (record->kind == RECORD_OWNER)
			print_identity(record, zeros);
		else if (record->kind == RECORD_MR)
			print_mr(record, zeros);
		else if (record->kind == RECORD_QP)
			text_print_qp(record);
		else
			print_flow(record);
	}
}

static void start_rate(const struct record *record, const char *clock)
{
	const struct owner *owner = &record->owner;

	print_link_after(clock, record->ifname, record->key.port);
	if (record->kind == RECORD_OWNER)
		print_field("owner", owner->identity->name);
	else if (owner->netns)
		print_field("netns", owner->netns);
	else if (owner->inode)
		print_number("inode", owner->inode);
	else if (record->kind != RECORD_PORT)
		print_number("cookie", owner->cookie);
}

/* A line for each counter that moves, after a long name's own. Returns how many move. */
static int print_rates_of(const struct record *record, const char *clock, bool zeros)
{
	bool headed = record->kind != RECORD_PORT || strlen(record->ifname) > MAX_INLINE_NAME;
	char human[HUMAN_SIZE], level[NUMBER_SIZE];
	int lines = 0;

	for_each_value(value, record) {
		const char *text;

		if (counter_is(value->counter, KIND_GAUGE) && (value->total || zeros))
			text = decimal(level, value->total);
		else if (value->has_rate && (value->rate || zeros))
			text = text_human(human, value->rate, counter_rate_unit(value->counter));
		else
			continue;
		if (!headed || !lines)
			start_rate(record, clock);
		if (headed && !lines)
			print_end(record);
		printf("%s  %-34s %11s\n", headed ? "  " : "", value->counter->name, text);
		lines++;
	}
	if (record->stale && !(headed && lines)) {
		start_rate(record, clock);
		print_end(record);
		lines++;
	}
	return lines;
}

static void print_rates(const struct record *records, double interval, time_t time, bool zeros)
{
	char clock[16];
	int lines = 0;

	strftime(clock, sizeof(clock), "%T ", localtime(&time));
	for_each(const struct record, record, records)
		lines += print_rates_of(record, clock, zeros);
	if (!lines)
		printf("%s(no counter has moved)\n", clock);
	else if (lines > 1)
		putchar('\n');
}

static void print_catalog(const struct counter_info * const *entries)
{
	for (const struct counter_info *info; (info = *entries); entries++) {
		bool counts = info->kind != KIND_TERM;

		print_begin(info->name);
		print_formatted(NULL, "(%s)%s", info->group, counts ? ":" : "");
		if (counts)
			print_formatted(NULL, "%s, unit: %s", kind_names[info->kind],
					unit_names[info->unit]);
		putchar('\n');
		print_wrapped(info->meaning);
		print_wrapped(info->check);
	}
}

static void print_changes(const struct change *changes, struct obstack *arena)
{
	for_each(const struct change, change, changes) {
		enum setting setting = change->rule->setting;

		print_link(change->id.ifname, change->id.port);
		print_field(setting_names[setting], setting_spell(arena, setting, &change->to));
		print_formatted(NULL, "(was %s)", setting_spell(arena, setting, &change->from));
		putchar('\n');
	}
}

const struct printer text_printer = {
	.records = print_records,
	.rates = print_rates,
	.links = text_print_links,
	.trials = text_print_trials,
	.status = text_print_status,
	.diagnosis = text_print_diagnosis,
	.catalog = print_catalog,
	.metrics = prometheus_print,
	.changes = print_changes,
	.failures = text_print_failures,
	.endpoints = text_print_endpoints,
	.for_people = true,
};
