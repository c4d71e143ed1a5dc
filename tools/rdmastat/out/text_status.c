// SPDX-License-Identifier: GPL-2.0
/* What "status" and "selftest" find, as text. */
#include "model/health.h"
#include "out/fields.h"
#include "out/text_status.h"

#define FAMILY_ROW	"    %-5s %-11s %-8s %10s %10s %8s\n"
#define DETAIL_COLUMN	21
#define INDENT		8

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
		print_formatted("sets", "%u/%u", device->sets, device->max_sets);
	print_unless_zero("missed_binds", device->missed_binds);
	print_unless_zero("resets", device->resets);
	print_field(NULL, device->problems ? "UNHEALTHY" : "healthy");
	putchar('\n');

	if (device->declined)
		print_paragraph("    its provider declined it: ", INDENT, device->declined);
	else if (device_is_generic(device))
		print_paragraph("    no provider for its driver is loaded, ", INDENT,
				"so totals may wrap: try \"modprobe rdmastat_mlx5\", rdmastat_mana or rdmastat_rxe");
	if (device->families)
		printf(FAMILY_ROW, "port", "family", "state", "age", "commands", "errors");
	for_each(const struct family, family, device->families)
		print_family(family);
	for_each(const struct problem, problem, device->problems)
		print_paragraph("    problem: ", INDENT, problem->text);
	for_each(const struct problem, note, device->notes)
		print_paragraph("    note: ", INDENT, note->text);
}

void text_print_status(const struct device *devices)
{
	for_each(const struct device, device, devices)
		print_device(device);
}

void text_print_trials(const struct trial *trials)
{
	for_each(const struct trial, trial, trials) {
		print_link(trial->ifname, 0);
		print_field("provider", trial->provider);
		print_field("firmware", trial->firmware);
		putchar('\n');
		for_each(const struct check, check, trial->checks) {
			char label[64];

			snprintf(label, sizeof(label), "    %-7s %-8s ",
				 result_names[check->result], check->name);
			print_paragraph(label, DETAIL_COLUMN, check->detail);
		}
	}
}
