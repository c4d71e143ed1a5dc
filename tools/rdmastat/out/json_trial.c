// SPDX-License-Identifier: GPL-2.0
/* The self-test as a bug report. It has no address, and no name of a host or of a job. */
#include <sys/utsname.h>

#include "out/json_trial.h"
#include "out/json_value.h"

static void add_trial(struct json_object *object, const struct trial *trial)
{
	struct json_object *checks, *each;

	add_text(object, "ifname", trial->ifname);
	add_text(object, "provider", trial->provider);
	add_text(object, "firmware", trial->firmware);
	add_text(object, "board", trial->board);
	add_text(object, "link_layer", trial->link_layer);
	checks = add(object, "checks", json_object_new_array());
	for_each(const struct check, check, trial->checks) {
		each = append(checks, json_object_new_object());
		add_text(each, "name", check->name);
		add_text(each, "result", result_names[check->result]);
		add_text(each, "detail", check->detail);
	}
}

void json_print_trials(const struct trial *trials)
{
	struct json_object *devices, *report = json_object_new_object();
	struct utsname system;

	uname(&system);
	add_number(report, "rdmastat_selftest", 1);
	add_text(report, "version", RDMASTAT_VERSION);
	add_text(report, "kernel", system.release);
	add_text(report, "machine", system.machine);
	devices = add(report, "devices", json_object_new_array());
	for_each(const struct trial, trial, trials)
		add_trial(append(devices, json_object_new_object()), trial);
	print(report);
}
