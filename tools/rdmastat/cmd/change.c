// SPDX-License-Identifier: GPL-2.0
/* Reading and writing one setting of one port. */
#include <errno.h>

#include "cmd/change.h"
#include "sys/config_file.h"
#include "sys/genl.h"
#include "sys/lifespan.h"
#include "sys/netlink.h"
#include "sys/nldev.h"
#include "util/nearest.h"

/* A pattern passes over what a device lacks, and so does any rule over port 0. */
bool change_may_skip(const struct change *change, int error)
{
	const struct selector *selector = &change->rule->selector;

	return error == EOPNOTSUPP &&
	       (selector_is_pattern(selector) || (!change->id.port && selector->port));
}

bool change_is_optional_somewhere(const char *name)
{
	const struct counter_info *info = catalog_find(DRIVER_ANY, name);

	return info && info->presence == PRESENT_IF_ENABLED;
}

/* The nearest of those that a port has, or else of all that are known. */
const char *change_optional_hint(const char *name, const struct optional_counter *supported)
{
	struct nearest nearest = { .typed = name };

	for_each(const struct optional_counter, counter, supported)
		nearest_consider(&nearest, counter->name);
	for (const struct counter_info *info = catalog; !supported && info->name; info++)
		if (info->presence == PRESENT_IF_ENABLED)
			nearest_consider(&nearest, info->name);
	return nearest_hint(&nearest);
}

static int prepare_optional(struct change *change, struct config *config)
{
	bool lenient = change_may_skip(change, EOPNOTSUPP);
	struct optional_counter *supported = NULL;
	int error = nldev_get_optional(change->id, &config->arena, &supported,
				       &change->from.counters);

	/* That is ib_core's answer for a port without counters. */
	if (error == EINVAL || (!error && !supported))
		error = EOPNOTSUPP;
	if (error)
		return error;

	for_each(const struct word, name, change->rule->names) {
		const struct optional_counter *counter = optional_find(supported, name->text);

		if (counter)
			optional_add(&config->arena, &change->to.counters, name->text,
				     counter->index);
		else if (!lenient || !change_is_optional_somewhere(name->text))
			config_complain(config, change->rule->line,
					"%s/%u has no optional counter \"%s\"%s",
					change->id.ifname, change->id.port, name->text,
					change_optional_hint(name->text, supported));
	}
	return lenient && change->rule->names && !change->to.counters ? EOPNOTSUPP : 0;
}

/* Find the present value and the wanted one. Returns whether they differ. */
bool change_prepare(struct change *change, struct config *config)
{
	const struct rule *rule = change->rule;
	const char *why = NULL;
	int error;

	change->to.number = rule->number;
	if (rule->setting == SETTING_AUTO)
		error = nldev_get_auto(change->id, &change->from.number);
	else if (rule->setting == SETTING_LIFESPAN)
		error = lifespan_get(change->id, &change->from.number);
	else if (rule->setting == SETTING_OWNER_BYTES)
		error = genl_get_owner_bytes(change->id, &config->arena, &change->from.number,
					     &why);
	else
		error = prepare_optional(change, config);

	/* What a port cannot have is off. */
	if (rule->setting == SETTING_OWNER_BYTES && error && !rule->number)
		return false;
	change->skipped = change_may_skip(change, error);
	if (error && !change->skipped)
		config_complain(config, rule->line, "%s/%u has no %s: %s", change->id.ifname,
				change->id.port, setting_names[rule->setting],
				why ?: netlink_explain(error));
	return !error && !setting_equal(&change->from, &change->to);
}

/* The kernel rounds a lifespan up to its tick, which may be what it had. */
bool change_had_effect(const struct change *change)
{
	unsigned int milliseconds;

	return change->rule->setting != SETTING_LIFESPAN ||
	       lifespan_get(change->id, &milliseconds) || milliseconds != change->from.number;
}

/* Set the port to @value, which is one of the change's two. Returns 0 or an errno. */
int change_make(const struct change *change, const struct setting_value *value)
{
	switch (change->rule->setting) {
	case SETTING_AUTO:
		return nldev_set_auto(change->id, value->number);
	case SETTING_LIFESPAN:
		return lifespan_set(change->id, value->number);
	case SETTING_OWNER_BYTES:
		return genl_set_owner_bytes(change->id, value->number);
	default:
		return nldev_set_optional(change->id, value->counters);
	}
}
