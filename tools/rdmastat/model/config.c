// SPDX-License-Identifier: GPL-2.0
/* The settings of /etc/rdmastat.conf: see rdmastat.conf(5). */
#include <rdma/rdma_netlink.h>

#include "model/config.h"
#include "util/text.h"

#define BLANKS		" \t"
#define MAX_LIFESPAN_MS	10000
#define NO_SETTING	"after the device comes auto, lifespan, optional-counters or owner-bytes"

const char * const setting_names[NUM_SETTINGS] = {
	[SETTING_AUTO] = "auto",
	[SETTING_LIFESPAN] = "lifespan",
	[SETTING_OPTIONAL] = "optional-counters",
	[SETTING_OWNER_BYTES] = "owner-bytes",
};

static const struct {
	const char *name;
	unsigned int bit;
} auto_words[] = {
	{ "type", RDMA_COUNTER_MASK_QP_TYPE },
	{ "pid", RDMA_COUNTER_MASK_PID },
	{ "optional-counters", AUTO_OPTIONAL_COUNTERS },
};

static bool is_only(const struct word *words, const char *text)
{
	return words && !words->next && !strcasecmp(words->text, text);
}

/* This and the next two return what is wrong, if anything. */
static const char *parse_auto(struct rule *rule, const struct word *words)
{
	const char *hint = "auto takes off, or type or pid or both, and perhaps optional-counters";
	size_t i;

	if (is_only(words, "off"))
		return NULL;

	for_each(const struct word, word, words) {
		for (i = 0; strcasecmp(auto_words[i].name, word->text);)
			if (++i == ARRAY_SIZE(auto_words))
				return hint;
		rule->number |= auto_words[i].bit;
	}
	return rule->number & ~AUTO_OPTIONAL_COUNTERS ? NULL : hint;
}

static const char *parse_value(struct rule *rule, struct word *words)
{
	if (rule->setting != SETTING_LIFESPAN && !rule->selector.port)
		return "port 0, the device itself, has only a lifespan";

	switch (rule->setting) {
	case SETTING_AUTO:
		return parse_auto(rule, words);
	case SETTING_LIFESPAN:
		if (words && !words->next &&
		    text_parse_number(words->text, MAX_LIFESPAN_MS, &rule->number))
			return NULL;
		return "lifespan takes one number of milliseconds, from 0 to 10000";
	case SETTING_OWNER_BYTES:
		rule->number = is_only(words, "on");
		return rule->number || is_only(words, "off") ? NULL : "owner-bytes takes on or off";
	default:
		rule->names = is_only(words, "none") ? NULL : words;
		return words ? NULL : "optional-counters takes names, or none";
	}
}

/* @text has no comment, and no line end. */
const char *config_parse_line(struct config *config, unsigned int line, const char *text)
{
	char *rest = arena_printf(&config->arena, "%s", text);
	const char *device = strtok_r(rest, BLANKS, &rest);
	const char *setting = strtok_r(NULL, BLANKS, &rest), *fault;
	struct rule *rule = arena_new(&config->arena, struct rule);
	struct word *word, *words = NULL;

	for (const char *c = text; *c; c++)
		if ((*c < ' ' && *c != '\t') || *c > '~')
			return "only a comment may have other than printable ASCII";
	if (!device)
		return NULL;
	if (!selector_parse(&rule->selector, device) || strpbrk(device, "\"',;="))
		return "the line does not start with DEVICE or DEVICE/PORT";

	while (!setting || strcasecmp(setting, setting_names[rule->setting]))
		if (++rule->setting == NUM_SETTINGS)
			return NO_SETTING;

	while ((text = strtok_r(NULL, BLANKS ",", &rest))) {
		word = arena_new(&config->arena, struct word);
		word->text = text;
		LL_APPEND(words, word);
	}
	rule->line = line;
	fault = parse_value(rule, words);
	if (!fault)
		LL_APPEND(config->rules, rule);
	return fault;
}

/* Of the lines that set one thing, the last holds. */
struct rule *config_rule_for(const struct config *config, struct port_id id, enum setting setting)
{
	struct rule *last = NULL;

	for_each(struct rule, rule, config->rules)
		if (rule->setting == setting &&
		    selector_matches(&rule->selector, id.ifname, id.port))
			last = rule;
	return id.port || setting == SETTING_LIFESPAN ? last : NULL;
}

const struct optional_counter *optional_find(const struct optional_counter *list, const char *name)
{
	while (list && strcmp(list->name, name))
		list = list->next;
	return list;
}

void optional_add(struct obstack *arena, struct optional_counter **list, const char *name,
		  uint32_t index)
{
	struct optional_counter *counter;

	if (optional_find(*list, name))
		return;
	counter = arena_new(arena, struct optional_counter);
	counter->name = text_copy_valid(arena, name);
	counter->index = index;
	LL_APPEND(*list, counter);
}

static bool includes(const struct optional_counter *all, const struct optional_counter *some)
{
	while (some && optional_find(all, some->name))
		some = some->next;
	return !some;
}

bool setting_equal(const struct setting_value *a, const struct setting_value *b)
{
	return a->number == b->number && includes(a->counters, b->counters) &&
	       includes(b->counters, a->counters);
}

/* As the file has it. */
const char *setting_spell(struct obstack *arena, enum setting setting,
			  const struct setting_value *value)
{
	const char *text = "";

	if (setting == SETTING_LIFESPAN)
		return arena_printf(arena, "%u", value->number);
	if (setting == SETTING_OWNER_BYTES)
		return value->number ? "on" : "off";

	for (size_t i = 0; i < ARRAY_SIZE(auto_words); i++)
		if (value->number & auto_words[i].bit)
			text = arena_printf(arena, "%s,%s", text, auto_words[i].name);
	for_each(const struct optional_counter, counter, value->counters)
		text = arena_printf(arena, "%s,%s", text, counter->name);
	if (*text)
		return text + 1;
	return setting == SETTING_AUTO ? "off" : "none";
}
