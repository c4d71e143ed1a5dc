// SPDX-License-Identifier: GPL-2.0
/* rdmastat apply: all of the settings file, or none of it. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "cmd/apply.h"
#include "cmd/change.h"
#include "out/file.h"
#include "sys/config_file.h"
#include "sys/netlink.h"
#include "sys/nldev.h"
#include "util/nearest.h"

#define APPLY_LOCK	"/run/rdmastat.lock"
#define NOTE		"%s:%u: note: "

/* A device that is not there may yet come, but one that is will get no more ports. */
static void check_rule(struct config *config, const struct rule *rule,
		       const struct device *devices, const struct filter *filter)
{
	const struct selector *selector = &rule->selector;
	struct nearest nearest = { .typed = selector->device };
	bool present = false, has_port = false;

	for_each(const struct device, device, devices) {
		nearest_consider(&nearest, device->ifname);
		present |= selector_matches(selector, device->ifname, ANY_PORT);
		has_port |= selector_matches_any_port(selector, device->ifname, device->num_ports);
	}
	if (present && !has_port && !selector_is_pattern(selector))
		config_complain(config, rule->line, "%s has no port %u", selector->device,
				selector->port);
	else if (!present && !filter->num_devices)
		warnx(NOTE "no device is named %s at present%s", config->path, rule->line,
		      selector->device, nearest_hint(&nearest));
	else if (!has_port && !filter->num_devices)
		warnx(NOTE "no device that matches %s has a port %u", config->path, rule->line,
		      selector->device, selector->port);
}

/* A pattern passes over the ports that lack what it sets, which may be all of them. */
static void check_effect(const struct config *config, const struct rule *rule)
{
	bool misspelt = false;

	for_each(const struct word, name, rule->names) {
		if (change_is_optional_somewhere(name->text))
			continue;
		warnx(NOTE "no optional counter is named \"%s\"%s", config->path, rule->line,
		      name->text, change_optional_hint(name->text, NULL));
		misspelt = true;
	}
	if (rule->skipped && !misspelt)
		warnx(NOTE "no port that matches %s has %s%s", config->path, rule->line,
		      rule->selector.device, rule->names ? "those " : "",
		      setting_names[rule->setting]);
}

static void plan_port(struct config *config, struct port_id id, struct change **changes)
{
	for (enum setting setting = 0; setting < NUM_SETTINGS; setting++) {
		struct rule *rule = config_rule_for(config, id, setting);
		struct change *change = arena_new(&config->arena, struct change);

		if (!rule)
			continue;
		change->rule = rule;
		change->id = id;
		if (change_prepare(change, config))
			LL_APPEND(*changes, change);
		rule->skipped |= change->skipped;
		rule->offered |= !change->skipped;
	}
}

static struct change *plan(struct config *config, struct sample *sample,
			   const struct filter *filter)
{
	struct change *changes = NULL;

	nldev_list_devices(sample, filter);
	for_each(const struct rule, rule, config->rules)
		check_rule(config, rule, sample->devices, filter);

	for_each(const struct device, device, sample->devices) {
		struct port_id id = { device->ifindex, device->ifname, 0 };

		for (; id.port <= device->num_ports; id.port++)
			if (filter_wants_port(filter, id.ifname, id.port))
				plan_port(config, id, &changes);
	}
	for_each(const struct rule, rule, config->rules)
		if (!rule->offered && !filter->num_devices && !config->bad)
			check_effect(config, rule);
	return changes;
}

/*
 * What is hardest to take back goes last: switching a counter off loses its count,
 * and auto mode cannot be switched on again while QPs are bound. Owners' bytes and the
 * driver's optional counters exclude each other, so the first go off before, and on after.
 */
static int stage(const struct change *change)
{
	enum setting setting = change->rule->setting;

	if (setting == SETTING_OWNER_BYTES && !change->to.number)
		return SETTING_LIFESPAN;
	return setting == SETTING_AUTO && !change->to.number ? NUM_SETTINGS : setting;
}

static void make(struct config *config, struct change *change)
{
	int error = change_make(change, &change->to);

	change->made = !error && change_had_effect(change);
	if (!error || change_may_skip(change, error))
		return;

	config_complain(config, change->rule->line, "cannot set the %s of %s/%u: %s",
			setting_names[change->rule->setting], change->id.ifname, change->id.port,
			netlink_explain(error));
	/* ib_core switches counters one by one, and may have got part of the way. */
	change->made = change->rule->setting == SETTING_OPTIONAL && error != EPERM;
}

static bool undo(const struct change *change)
{
	int error = change_make(change, &change->from);

	if (error)
		warnx("cannot restore the %s of %s/%u: %s", setting_names[change->rule->setting],
		      change->id.ifname, change->id.port, netlink_explain(error));
	return !error;
}

/* Returns whether all is as it was. */
static bool take_back(const struct change *changes)
{
	bool whole = true;

	for (int turn = NUM_SETTINGS; turn >= 0; turn--)
		for_each(const struct change, change, changes)
			if (stage(change) == turn && change->made)
				whole &= undo(change);
	return whole;
}

/* Leaves in *@changes those that had an effect. */
static void make_all(struct config *config, struct change **changes)
{
	for (int turn = 0; turn <= NUM_SETTINGS; turn++)
		for_each(struct change, change, *changes)
			if (stage(change) == turn && !config->bad)
				make(config, change);

	while (*changes) {
		if ((*changes)->made)
			changes = &(*changes)->next;
		else
			*changes = (*changes)->next;
	}
}

/* udev runs several of us at once. Whoever cannot take the lock can change nothing. */
static void exclude_others(void)
{
	int lock = open(APPLY_LOCK, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (lock >= 0)
		flock(lock, LOCK_EX);
}

int run_apply(const struct options *options, char **words)
{
	struct config config = { .path = options->config };
	struct sample *sample = sample_new();
	struct change *changes = NULL;
	FILE *file;

	expect_no_more(words);
	arena_init(&config.arena);
	file = fopen(config.path, "re");
	if (file)
		config_read(&config, file);
	else if (errno != ENOENT || strcmp(config.path, DEFAULT_CONFIG))
		fail(EXIT_FAILURE, "cannot open %s: %m", config.path);

	if (!options->dry_run)
		exclude_others();
	if (!config.bad)
		changes = plan(&config, sample, &options->filter);
	if (!options->dry_run)
		make_all(&config, &changes);
	if (config.bad)
		fail(EXIT_FAILURE,
		     take_back(changes) ? "nothing was changed" : "all else is as it was");

	options->printer->changes(changes, &config.arena);
	output_end();
	return EXIT_SUCCESS;
}
