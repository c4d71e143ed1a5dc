// SPDX-License-Identifier: GPL-2.0
/* Records are JSON objects. What cannot be allocated ends the program. */
#include <stdarg.h>

#include "catalog.h"
#include "rdmastat.h"

struct json_object *new_object(void)
{
	return need(json_object_new_object());
}

struct json_object *new_array(void)
{
	return need(json_object_new_array());
}

/* To these two, NULL is an empty array. */
struct json_object **json_items(struct json_object *array)
{
	return array ? (struct json_object **)json_object_get_array(array)->array : NULL;
}

size_t json_length(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

/* These two take over @value, and return it. */
struct json_object *append(struct json_object *array, struct json_object *value)
{
	return need(json_object_array_add(array, need(value)) ? NULL : value);
}

struct json_object *add(struct json_object *object, const char *key, struct json_object *value)
{
	return need(json_object_object_add(object, key, need(value)) ? NULL : value);
}

void add_number(struct json_object *object, const char *key, uint64_t number)
{
	add(object, key, json_object_new_uint64(number));
}

void add_real(struct json_object *object, const char *key, double number)
{
	char text[40];

	snprintf(text, sizeof(text), "%.3f", number);
	add(object, key, json_object_new_double_s(number, text));
}

void add_text(struct json_object *object, const char *key, const char *text)
{
	char *valid = text_make_valid(text);

	add(object, key, json_object_new_string(valid));
	free(valid);
}

void add_printed(struct json_object *object, const char *key, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	need(vasprintf(&text, format, arguments) < 0 ? NULL : text);
	va_end(arguments);
	add_text(object, key, text);
	free(text);
}

/* Those of @keys, which ends with NULL, that @from has. */
void copy_fields(struct json_object *to, struct json_object *from, const char * const *keys)
{
	for (; *keys; keys++)
		if (get(from, *keys))
			add(to, *keys, json_object_get(get(from, *keys)));
}

/* What is absent, also from a NULL @object, is NULL, 0 or "". */
struct json_object *get(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

uint64_t get_number(struct json_object *object, const char *key)
{
	return json_object_get_uint64(get(object, key));
}

double get_real(struct json_object *object, const char *key)
{
	return json_object_get_double(get(object, key));
}

const char *get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(get(object, key)) ?: "";
}

/* MRs and flow counters have their counters among their other fields. */
struct json_object *get_counters(struct json_object *record)
{
	return get(record, "counters") ?: record;
}

/* @key is one of get_counters(@record). */
bool is_counter(struct json_object *record, const char *key)
{
	return get(record, "counters") || catalog_find(key);
}
