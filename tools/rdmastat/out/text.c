// SPDX-License-Identifier: GPL-2.0
/* Text for people, in the manner of iproute2. */
#include "model/health.h"
#include "model/names.h"
#include "out/fields.h"
#include "out/prometheus.h"
#include "out/text.h"
#include "out/text_link.h"
#include "out/text_qp.h"
#include "util/text.h"

#define FAMILY_ROW	"    %-5s %-11s %-8s %10s %10s %8s\n"
#define DETAIL_COLUMN	21

static void print_owner(const struct owner *owner)
{
	print_field("netns", owner->inode ? owner->netns : "(exited)");
	if (owner->inode)
		print_number("inode", owner->inode);
	if (owner->pid)
		print_number("pid", owner->pid);
	print_field("comm", owner->comm);
	print_field("cgroup", owner->cgroup);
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

static void print_port(const struct record *record, bool zeros)
{
	print_end(record);
	if (!print_totals(record, zeros))
		puts(record->num_values ? "    (all are zero)" : "    (no counters)");
}

static void print_usage(const struct record *record)
{
	print_number("sets", record->usage.sets);
	print_number("qps", record->qps);
	if (record->usage.missed_binds || record->usage.uncounted_qps) {
		print_number("missed_binds", record->usage.missed_binds);
		print_number("uncounted_qps", record->usage.uncounted_qps);
	}
}

static void print_netns(const struct record *record)
{
	print_owner(&record->owner);
	print_usage(record);
	print_end(record);
	print_totals(record, true);
}

static void print_identity(const struct record *record, bool zeros)
{
	const struct identity *identity = record->owner.identity;

	print_field("owner", identity->name);
	print_field("kind", owner_kind_name(identity));
	print_field("user", identity->user);
	print_field("comm", identity->comm);
	print_time("start", identity->started);
	if (identity->exited)
		print_time("end", identity->ended);
	if (!record_is_over(record) || record->usage.missed_binds)
		print_usage(record);
	print_end(record);

	text_print_mishaps(record);
	if (print_totals(record, zeros))
		return;
	if (record->usage.uncounted_qps || record->usage.missed_binds)
		puts("    (not counted: its QPs were in no set of its own)");
	else
		puts(record->num_values ? "    (all are zero)" : "    (no counters)");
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

static void print_mr(const struct record *record)
{
	const struct value *value = next_in_catalog(record, NULL);

	print_number("mrn", record->key.id);
	if (record->mr.size == IMPLICIT_MR)
		print_field("size", "implicit");
	else
		print_number("size", record->mr.size);
	print_resource_owner(&record->owner);
	if (value)
		fputs_unlocked("\n   ", stdout);
	for (; value; value = next_in_catalog(record, value))
		print_number(value->counter->name, value->total);
	print_end(record);
}

static void print_flow(const struct record *record)
{
	print_number("id", record->key.id);
	print_resource_owner(&record->owner);
	for (uint32_t i = 0; i < record->flow.num_qpns; i++)
		printf("%s%u", i ? "," : " lqpn ", record->flow.qpns[i]);
	if (record->flow.num_qpns < record->qps)
		fputs(",...", stdout);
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
			print_netns(record);
		else if (record->kind == RECORD_OWNER)
			print_identity(record, zeros);
		else if (record->kind == RECORD_MR)
			print_mr(record);
		else if (record->kind == RECORD_QP)
			text_print_qp(record);
		else
			print_flow(record);
	}
}

static void start_rate(const struct record *record, const char *clock)
{
	const struct owner *owner = &record->owner;

	printf("%s ", clock);
	print_link(record->ifname, record->key.port);
	if (record->kind == RECORD_OWNER)
		print_field("owner", owner->identity->name);
	else if (owner->netns)
		print_field("netns", owner->netns);
	else if (owner->inode)
		print_number("inode", owner->inode);
	else if (record->kind != RECORD_PORT)
		print_number("cookie", owner->cookie);
}

/* A line for each counter that moves. Returns how many that took. */
static int print_rates_of(const struct record *record, const char *clock, bool zeros)
{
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
		start_rate(record, clock);
		printf("  %-34s %11s\n", value->counter->name, text);
		lines++;
	}
	if (record->stale) {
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

	strftime(clock, sizeof(clock), "%T", localtime(&time));
	for_each(const struct record, record, records)
		lines += print_rates_of(record, clock, zeros);
	if (!lines)
		printf("%s (no counter has moved)\n", clock);
	else if (lines > 1)
		putchar('\n');
}

static void print_family(const struct family *family)
{
	char port[NUMBER_SIZE], commands[NUMBER_SIZE], errors[NUMBER_SIZE], age[32] = "-";

	if (family->has_age)
		snprintf(age, sizeof(age), "%.3f s", family->age_ms / 1000.0);
	printf(FAMILY_ROW, family->port ? decimal(port, family->port) : "-", family->name,
	       family_state_name(family), age,
	       family->has_counts ? decimal(commands, family->commands) : "-",
	       family->has_counts ? decimal(errors, family->errors) : "-");
}

static void print_device(const struct device *device)
{
	print_link(device->ifname, 0);
	print_field("provider", device->provider);
	if (device->has_sets)
		printf(" sets %u/%u", device->sets, device->max_sets);
	if (device->has_missed_binds)
		print_number("missed_binds", device->missed_binds);
	if (device->resets)
		print_number("resets", device->resets);
	puts(device->problems ? " UNHEALTHY" : " healthy");

	if (device->declined)
		printf("    its provider declined it: %s\n", device->declined);
	else if (device->provider && !strcmp(device->provider, "generic"))
		printf("    no provider for its driver is loaded, so totals may wrap: %s\n",
		       "try \"modprobe rdmastat_mlx5\", rdmastat_mana or rdmastat_rxe");
	if (device->families)
		printf(FAMILY_ROW, "port", "family", "state", "age", "commands", "errors");
	for_each(const struct family, family, device->families)
		print_family(family);
	for_each(const struct problem, problem, device->problems)
		printf("    problem: %s\n", problem->text);
	for_each(const struct problem, note, device->notes)
		printf("    note: %s\n", note->text);
}

static void print_status(const struct device *devices)
{
	for_each(const struct device, device, devices)
		print_device(device);
}

static void print_trials(const struct trial *trials)
{
	for_each(const struct trial, trial, trials) {
		print_link(trial->ifname, 0);
		print_field("provider", trial->provider);
		print_field("firmware", trial->firmware);
		putchar('\n');
		for_each(const struct check, check, trial->checks) {
			const char *text = check->detail, *line = text;

			printf("    %-7s %-8s ", result_names[check->result], check->name);
			for (int indent = 0; *line; line = text, indent = DETAIL_COLUMN)
				printf("%*s%.*s\n", indent, "",
				       text_next_line(&text, 80 - DETAIL_COLUMN), line);
		}
	}
}

static void print_catalog(const struct counter_info * const *entries)
{
	for (const struct counter_info *info; (info = *entries); entries++) {
		printf("%s (%s): %s, unit: %s\n", info->name, info->group, kind_names[info->kind],
		       unit_names[info->unit]);
		print_wrapped(info->meaning);
		print_wrapped(info->check);
	}
}

static void print_changes(const struct change *changes, struct obstack *arena)
{
	for_each(const struct change, change, changes) {
		enum setting setting = change->rule->setting;

		print_link(change->id.ifname, change->id.port);
		printf(" %s %s (was %s)\n", setting_names[setting],
		       setting_spell(arena, setting, &change->to),
		       setting_spell(arena, setting, &change->from));
	}
}

const struct printer text_printer = {
	.records = print_records,
	.rates = print_rates,
	.links = text_print_links,
	.trials = print_trials,
	.status = print_status,
	.catalog = print_catalog,
	.metrics = prometheus_print,
	.changes = print_changes,
	.failures = text_print_failures,
	.endpoints = text_print_endpoints,
	.for_people = true,
};
