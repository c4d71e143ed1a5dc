// SPDX-License-Identifier: GPL-2.0
/* Building records, and printing them. Names in them are other people's text. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rdmastat.h"

#define REPLACEMENT_CHARACTER	"\xef\xbf\xbd"

void add(struct json_object *object, const char *key, struct json_object *value)
{
	if (!value || json_object_object_add(object, key, value))
		errx(EXIT_FAILURE, "out of memory");
}

void add_number(struct json_object *object, const char *key, uint64_t number)
{
	add(object, key, json_object_new_uint64(number));
}

/* The length of the UTF-8 character at @s, or 0 if it is not a valid one. */
static int character_length(const unsigned char *s)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	int length = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;
	uint32_t code = *s & (0x7f >> length);

	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s > 0xf4)
		return 0;

	for (int i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	return length;
}

/* JSON has to be UTF-8, so other bytes are replaced. */
void add_text(struct json_object *object, const char *key, const char *text)
{
	char *valid = malloc(strlen(text) * strlen(REPLACEMENT_CHARACTER) + 1);
	char *end = valid;

	if (!valid)
		errx(EXIT_FAILURE, "out of memory");

	while (*text) {
		int length = character_length((const unsigned char *)text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
		text += length ?: 1;
	}
	add(object, key, json_object_new_string_len(valid, end - valid));
	free(valid);
}

struct json_object *get(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* Control characters are spelt out, so that a terminal does not obey them. */
void print_text(struct json_object *value)
{
	const unsigned char *s = (const unsigned char *)json_object_get_string(value);

	for (; s && *s; s++) {
		if (s[0] == 0xc2 && s[1] < 0xa0)
			printf("\\u%04x", *++s);
		else if (*s < ' ' || *s == 0x7f || *s == '\\')
			printf("\\x%02x", *s);
		else
			putchar(*s);
	}
}

/* Print " key value", if the record has @key. */
void print_field(struct json_object *record, const char *key)
{
	if (!get(record, key))
		return;
	printf(" %s ", key);
	print_text(get(record, key));
}

/* The same for each of @keys, which ends with NULL. */
void print_fields(struct json_object *record, const char * const *keys)
{
	for (; *keys; keys++)
		print_field(record, *keys);
}

void print_owner(struct json_object *record)
{
	static const char * const keys[] = { "netns", "inode", "pid", "comm", "cgroup", NULL };

	if (!get(record, "inode"))
		fputs(" netns (exited)", stdout);
	print_fields(record, keys);
}

void print_counters(struct json_object *counters)
{
	json_object_object_foreach(counters, name, value)
		printf("    %-32s %s\n", name, json_object_get_string(value));
}
