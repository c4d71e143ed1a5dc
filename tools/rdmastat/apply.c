// SPDX-License-Identifier: GPL-2.0
/* rdmastat apply: all of the settings file, or none of it. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "change.h"

#define APPLY_LOCK	"/run/rdmastat.lock"

static struct config config;
static struct change *changes;
static size_t num_changes;

/* Of the lines that set one thing, the last holds. */
static const struct rule *last_rule(const char *device, unsigned int port, enum setting setting)
{
	for (size_t i = config.num_rules; i--;)
		if (config.rules[i].setting == setting &&
		    selector_matches(&config.rules[i].selector, device, port))
			return &config.rules[i];
	return NULL;
}

static void plan_port(const char *device, struct port_id id)
{
	for (enum setting setting = 0; setting < NUM_SETTINGS; setting++) {
		struct change change = {
			.rule = last_rule(device, id.port, setting), .device = device, .id = id,
		};

		if (!change.rule || (!id.port && setting != SETTING_LIFESPAN) ||
		    !change_prepare(&change, &config))
			continue;
		changes = need(reallocarray(changes, num_changes + 1, sizeof(change)));
		changes[num_changes++] = change;
	}
}

/* A device that is not there may yet come, but one that is will get no more ports. */
static void check_rule(const struct rule *rule, struct json_object *devices)
{
	const struct selector *selector = &rule->selector;
	bool present = false;

	for_each(device, devices) {
		if (!selector_matches(selector, get_text(device, "ifname"), ANY_PORT))
			continue;
		present = true;
		if (!selector_is_pattern(selector) && selector->port != ANY_PORT &&
		    selector->port > get_number(device, "ports"))
			config_complain(&config, rule->line, "%s has no port %u",
					selector->device, selector->port);
	}
	if (!present && !filter_has_devices())
		warnx("%s:%u: note: no device is named %s at present", options.config, rule->line,
		      selector->device);
}

static void plan(void)
{
	struct json_object *devices = nldev_devices();

	for (size_t i = 0; i < config.num_rules; i++)
		check_rule(&config.rules[i], devices);

	for_each(device, devices) {
		struct port_id id = { .index = get_number(device, "ifindex") };

		for (; id.port <= get_number(device, "ports"); id.port++)
			if (filter_wants_port(get_text(device, "ifname"), id.port))
				plan_port(get_text(device, "ifname"), id);
	}
}

/*
 * What is hardest to take back goes last: switching a counter off loses its count,
 * and auto mode cannot be switched on again while QPs are bound.
 */
static int stage(const struct change *change)
{
	return change->rule->setting == SETTING_AUTO && !change->to.number ?
	       NUM_SETTINGS : change->rule->setting;
}

static void take_back(void)
{
	bool whole = true;

	for (struct change *change = changes; change < changes + num_changes; change++) {
		int error = change->made ? change_make(change, &change->from) : 0;

		if (error)
			warnx("cannot restore the %s of %s/%u: %s",
			      setting_names[change->rule->setting], change->device, change->id.port,
			      netlink_explain(error));
		whole &= !error;
	}
	if (!whole)
		fail(EXIT_FAILURE, "all else is as it was");
}

static void make(struct change *change)
{
	int error = change_make(change, &change->to);

	change->made = !error && change_had_effect(change);
	if (!error || change_may_skip(change, error))
		return;

	config_complain(&config, change->rule->line, "cannot set the %s of %s/%u: %s",
			setting_names[change->rule->setting], change->device, change->id.port,
			netlink_explain(error));
	/* ib_core switches counters one by one, and may have got part of the way. */
	change->made = change->rule->setting == SETTING_OPTIONAL && error != EPERM;
	take_back();
}

/* udev runs several of us at once. Whoever cannot take the lock can change nothing. */
static void exclude_others(void)
{
	int lock = open(APPLY_LOCK, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (lock >= 0)
		flock(lock, LOCK_EX);
}

static void print(struct json_object *record)
{
	print_link(record);
	printf(" %s %s (was %s)\n", get_text(record, "setting"), get_text(record, "to"),
	       get_text(record, "from"));
}

static int run(const struct command *command, char **words)
{
	struct json_object *records = new_array();
	FILE *file;

	expect_no_more(words);
	file = fopen(options.config, "re");
	if (file)
		config_read(&config, file);
	else if (errno != ENOENT || strcmp(options.config, DEFAULT_CONFIG))
		fail(EXIT_FAILURE, "cannot open %s: %m", options.config);

	if (!options.dry_run)
		exclude_others();
	if (!config.bad)
		plan();
	for (int turn = 0; turn <= NUM_SETTINGS && !options.dry_run; turn++)
		for (size_t i = 0; i < num_changes && !config.bad; i++)
			if (stage(&changes[i]) == turn)
				make(&changes[i]);
	if (config.bad)
		fail(EXIT_FAILURE, "nothing was changed");

	for (size_t i = 0; i < num_changes; i++)
		if (changes[i].made || options.dry_run)
			change_describe(&changes[i], append(records, new_object()));
	present(command, records);
	return EXIT_SUCCESS;
}

const struct command apply_command = {
	.name = "apply",
	.summary = "put the settings of " DEFAULT_CONFIG " in force",
	.options = "fn",
	.run = run,
	.print = print,
};
