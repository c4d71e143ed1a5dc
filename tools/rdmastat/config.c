// SPDX-License-Identifier: GPL-2.0
/* Reading /etc/rdmastat.conf: see rdmastat.conf(5). */
#include <rdma/rdma_netlink.h>
#include <stdarg.h>

#include "config.h"
#include "netlink.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define BLANKS		" \t"
#define MAX_LIFESPAN_MS	10000
#define MAX_LINE	4096

const char * const setting_names[NUM_SETTINGS] = {
	[SETTING_AUTO] = "auto",
	[SETTING_LIFESPAN] = "lifespan",
	[SETTING_OPTIONAL] = "optional-counters",
};

static const struct {
	const char *name;
	unsigned int bit;
} auto_words[] = {
	{ "type", RDMA_COUNTER_MASK_QP_TYPE },
	{ "pid", RDMA_COUNTER_MASK_PID },
	{ "optional-counters", AUTO_OPTIONAL_COUNTERS },
};

void config_complain(struct config *config, unsigned int line, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "rdmastat: %s:%u: ", options.config, line);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	config->bad = true;
}

const char *config_spell_auto(unsigned int mode)
{
	static char text[64];
	char *end = text;

	for (size_t i = 0; i < ARRAY_SIZE(auto_words); i++)
		if (mode & auto_words[i].bit)
			end = stpcpy(stpcpy(end, ","), auto_words[i].name);
	return mode ? text + 1 : "off";
}

static bool is_only(struct json_object *words, const char *word)
{
	return json_length(words) == 1 &&
	       !strcasecmp(json_object_get_string(json_items(words)[0]), word);
}

/* These return what is wrong, if anything. */
static const char *parse_auto(struct rule *rule, struct json_object *words)
{
	const char *hint = "auto takes off, or type or pid or both, and perhaps optional-counters";
	size_t i;

	if (is_only(words, "off"))
		return NULL;

	for_each(word, words) {
		for (i = 0; strcasecmp(auto_words[i].name, json_object_get_string(word));)
			if (++i == ARRAY_SIZE(auto_words))
				return hint;
		rule->number |= auto_words[i].bit;
	}
	return rule->number & ~AUTO_OPTIONAL_COUNTERS ? NULL : hint;
}

static const char *parse_value(struct rule *rule, struct json_object *words)
{
	if (rule->setting != SETTING_LIFESPAN && !rule->selector.port)
		return "port 0, the device itself, has only a lifespan";

	switch (rule->setting) {
	case SETTING_AUTO:
		return parse_auto(rule, words);
	case SETTING_LIFESPAN:
		if (json_length(words) == 1 &&
		    parse_number(json_object_get_string(json_items(words)[0]), MAX_LIFESPAN_MS,
				 &rule->number))
			return NULL;
		return "lifespan takes one number of milliseconds, from 0 to 10000";
	default:
		rule->names = is_only(words, "none") ? NULL : json_object_get(words);
		return json_length(words) ? NULL : "optional-counters takes names, or none";
	}
}

static void parse_line(struct config *config, unsigned int line, char *text)
{
	const char *device = strtok(text, BLANKS), *setting = strtok(NULL, BLANKS), *fault;
	struct rule rule = { .line = line };
	struct json_object *words;

	if (!device)
		return;
	while (setting && rule.setting < NUM_SETTINGS &&
	       strcasecmp(setting, setting_names[rule.setting]))
		rule.setting++;

	words = new_array();
	for (char *word; (word = strtok(NULL, BLANKS ","));)
		append(words, json_object_new_string(word));

	if (!selector_parse(&rule.selector, device) || strpbrk(device, "\"',;="))
		fault = "the line does not start with DEVICE or DEVICE/PORT";
	else if (!setting || rule.setting == NUM_SETTINGS)
		fault = "after the device comes auto, lifespan or optional-counters";
	else
		fault = parse_value(&rule, words);
	json_object_put(words);

	if (fault) {
		config_complain(config, line, "%s", fault);
		free(rule.selector.device);
		return;
	}
	config->rules = need(reallocarray(config->rules, config->num_rules + 1, sizeof(rule)));
	config->rules[config->num_rules++] = rule;
}

/* Without its comment and its end: LF, CR or both. Returns its length, or -1 at EOF. */
static long read_line(FILE *file, char text[MAX_LINE])
{
	bool comment = false;
	long length = 0;
	int c;

	while ((c = getc(file)) != EOF && c != '\n' && c != '\r' && length < MAX_LINE) {
		/* A NUL is kept even there, to tell UTF-16 by. */
		comment |= c == '#';
		if (!comment || !c)
			text[length++] = c;
	}
	if (c == '\r') {
		int next = getc(file);

		if (next != '\n')
			ungetc(next, file);
	}
	if (length < MAX_LINE)
		text[length] = '\0';
	return c == EOF && !length ? -1 : length;
}

static bool is_plain(const char *text)
{
	for (; *text; text++)
		if ((*text < ' ' && *text != '\t') || *text > '~')
			return false;
	return true;
}

/* Reports every bad line. */
void config_read(struct config *config, FILE *file)
{
	char buffer[MAX_LINE], *text;
	long length;

	for (unsigned int line = 1; (length = read_line(file, buffer)) >= 0; line++) {
		if (memchr(buffer, '\0', length) || length == MAX_LINE) {
			config_complain(config, line, length == MAX_LINE ? "the line is too long" :
					"the file is not text in UTF-8 (is it UTF-16?)");
			return;
		}

		text = buffer;
		if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			text += strlen(BYTE_ORDER_MARK);
		if (is_plain(text))
			parse_line(config, line, text);
		else
			config_complain(config, line,
					"only a comment may have other than printable ASCII");
	}
	if (ferror(file))
		fail(EXIT_FAILURE, "cannot read %s: %m", options.config);
}
