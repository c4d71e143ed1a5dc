// SPDX-License-Identifier: GPL-2.0
/* Reading and writing one setting of one port. */
#include <errno.h>
#include <unistd.h>

#include "catalog.h"
#include "change.h"

static FILE *open_lifespan(const struct change *change, const char *mode)
{
	char path[PATH_MAX], port[32] = "";

	if (change->id.port)
		snprintf(port, sizeof(port), "/ports/%u", change->id.port);
	snprintf(path, sizeof(path), "/sys/class/infiniband/%s%s/hw_counters/lifespan",
		 change->device, port);
	return fopen(path, mode);
}

static int get_lifespan(const struct change *change, unsigned int *milliseconds)
{
	FILE *file = open_lifespan(change, "re");
	int error;

	if (!file)
		return errno == ENOENT ? EOPNOTSUPP : errno;
	error = fscanf(file, "%u", milliseconds) == 1 ? 0 : EIO;
	fclose(file);
	return error;
}

static int set_lifespan(const struct change *change, unsigned int milliseconds)
{
	FILE *file = open_lifespan(change, "r+e");

	/* OFED's file for a port refuses even root. */
	if (!file)
		return errno == EACCES && !geteuid() ? EOPNOTSUPP : errno;
	fprintf(file, "%u\n", milliseconds);
	return fclose(file) ? errno : 0;
}

/* A pattern passes over what a device lacks, and so does any rule over port 0. */
bool change_may_skip(const struct change *change, int error)
{
	const struct selector *selector = &change->rule->selector;

	return error == EOPNOTSUPP &&
	       (selector_is_pattern(selector) || (!change->id.port && selector->port));
}

static int prepare_optional(struct change *change, struct config *config)
{
	struct json_object *supported = new_object();
	int error;

	change->from.counters = new_object();
	change->to.counters = new_object();
	error = nldev_get_optional(change->id, supported, change->from.counters);
	/* That is ib_core's answer for a port without counters. */
	if (error == EINVAL || (!error && !json_object_object_length(supported)))
		error = EOPNOTSUPP;

	for_each(word, error ? NULL : change->rule->names) {
		const char *name = json_object_get_string(word);

		if (get(supported, name))
			add_number(change->to.counters, name, get_number(supported, name));
		else if (!change_may_skip(change, EOPNOTSUPP) || !catalog_is_optional(name))
			config_complain(config, change->rule->line,
					"%s/%u has no optional counter \"%s\", see \"rdma stat mode supported\"",
					change->device, change->id.port, name);
	}
	json_object_put(supported);
	if (!error && change->rule->names && !json_object_object_length(change->to.counters) &&
	    change_may_skip(change, EOPNOTSUPP))
		error = EOPNOTSUPP;
	return error;
}

/* Find the present value and the wanted one. Returns whether they differ. */
bool change_prepare(struct change *change, struct config *config)
{
	const struct rule *rule = change->rule;
	int error;

	change->to.number = rule->number;
	if (rule->setting == SETTING_AUTO)
		error = nldev_get_auto(change->id, &change->from.number);
	else if (rule->setting == SETTING_LIFESPAN)
		error = get_lifespan(change, &change->from.number);
	else
		error = prepare_optional(change, config);

	if (error && !change_may_skip(change, error))
		config_complain(config, rule->line, "%s/%u has no %s: %s", change->device,
				change->id.port, setting_names[rule->setting],
				netlink_explain(error));
	return !error && (change->from.number != change->to.number ||
			  !json_object_equal(change->from.counters, change->to.counters));
}

/* The kernel rounds a lifespan up to its tick, which may be what it had. */
bool change_had_effect(const struct change *change)
{
	unsigned int milliseconds;

	return change->rule->setting != SETTING_LIFESPAN || get_lifespan(change, &milliseconds) ||
	       milliseconds != change->from.number;
}

/* Set the port to @value, which is one of the change's two. Returns 0 or an errno. */
int change_make(const struct change *change, const struct value *value)
{
	switch (change->rule->setting) {
	case SETTING_AUTO:
		return nldev_set_auto(change->id, value->number);
	case SETTING_LIFESPAN:
		return set_lifespan(change, value->number);
	default:
		return nldev_set_optional(change->id, value->counters);
	}
}

static void describe_value(const struct change *change, const struct value *value,
			   struct json_object *record, const char *key)
{
	if (change->rule->setting == SETTING_AUTO) {
		add_text(record, key, config_spell_auto(value->number));
	} else if (change->rule->setting == SETTING_LIFESPAN) {
		add_printed(record, key, "%u", value->number);
	} else {
		struct json_object_iter counter;

		json_object_object_foreachC(value->counters, counter)
			add_printed(record, key, "%s%s%s", get_text(record, key),
				    get(record, key) ? "," : "", counter.key);
		if (!get(record, key))
			add_text(record, key, "none");
	}
}

void change_describe(const struct change *change, struct json_object *record)
{
	add_number(record, "ifindex", change->id.index);
	add_text(record, "ifname", change->device);
	add_number(record, "port", change->id.port);
	add_text(record, "setting", setting_names[change->rule->setting]);
	describe_value(change, &change->from, record, "from");
	describe_value(change, &change->to, record, "to");
	add_number(record, "line", change->rule->line);
}
