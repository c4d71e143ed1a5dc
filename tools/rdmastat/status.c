// SPDX-License-Identifier: GPL-2.0
/* rdmastat status */
#include "rdmastat.h"

#define ROW	"    %-5s %-11s %-8s %10s %10s %8s\n"

static const char *or_dash(struct json_object *object, const char *key)
{
	return get(object, key) ? get_text(object, key) : "-";
}

static void print_family(struct json_object *family)
{
	char age[32] = "-";

	if (get(family, "age_ms"))
		snprintf(age, sizeof(age), "%.3f s", get_real(family, "age_ms") / 1000);
	printf(ROW, get_number(family, "port") ? get_text(family, "port") : "-",
	       get_text(family, "name"), get_text(family, "state"), age,
	       or_dash(family, "commands"), or_dash(family, "errors"));
}

static void print(struct json_object *device)
{
	print_link(device);
	print_field(device, "provider");
	if (get(device, "sets"))
		printf(" sets %s/%s", get_text(device, "sets"), get_text(device, "max_sets"));
	print_field(device, "missed_binds");
	puts(json_length(get(device, "problems")) ? " UNHEALTHY" : " healthy");

	if (get(device, "declined"))
		printf("    its provider declined it: %s\n", get_text(device, "declined"));
	else if (!strcmp(get_text(device, "provider"), "generic"))
		printf("    no provider for its driver is loaded, so totals may wrap: %s\n",
		       "try \"modprobe rdmastat_mlx5\", rdmastat_mana or rdmastat_rxe");
	if (json_length(get(device, "families")))
		printf(ROW, "port", "family", "state", "age", "commands", "errors");
	for_each(family, get(device, "families"))
		print_family(family);
	for_each(problem, get(device, "problems"))
		printf("    problem: %s\n", json_object_get_string(problem));
}

static int run(const struct command *command, char **words)
{
	static const uint8_t reads[] = {
		RDMASTAT_CMD_PORT_GET, RDMASTAT_CMD_SET_GET, RDMASTAT_CMD_FLOW_GET,
	};
	struct json_object *devices;
	int status = EXIT_SUCCESS;

	expect_no_more(words);
	genl_begin_sample();
	/* Firmware that nobody has asked has not failed yet. */
	for (size_t i = 0; !options.dry_run && i < ARRAY_SIZE(reads); i++)
		json_object_put(genl_dump(reads[i]));

	devices = health_gather();
	for_each(device, devices)
		if (json_length(get(device, "problems")))
			status = EXIT_UNHEALTHY;
	present(command, devices);
	return status;
}

const struct command status_command = {
	.name = "status",
	.summary = "whether the numbers are fresh and whole",
	.options = "no",
	.run = run,
	.print = print,
	.if_empty = "there is no RDMA device",
};
