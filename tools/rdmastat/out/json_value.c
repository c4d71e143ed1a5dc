// SPDX-License-Identifier: GPL-2.0
/* Building and printing JSON. Lack of memory ends the program. */
#include "out/json_value.h"

/* These two take over @value, and return it. */
struct json_object *add(struct json_object *object, const char *key, struct json_object *value)
{
	return need(json_object_object_add(need(object), key, need(value)) ? NULL : value);
}

struct json_object *append(struct json_object *array, struct json_object *value)
{
	return need(json_object_array_add(need(array), need(value)) ? NULL : value);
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

/* Without @text, the key is left out. */
void add_text(struct json_object *object, const char *key, const char *text)
{
	if (text)
		add(object, key, json_object_new_string(text));
}

/* Frees @value. JSON allows some characters raw that a terminal would obey. */
void print_inline(struct json_object *value)
{
	const char *json = json_object_to_json_string_ext(need(value),
							  JSON_C_TO_STRING_NOSLASHESCAPE);

	for (const unsigned char *s = need((void *)json); *s; s++) {
		if (*s == 0x7f || (s[0] == 0xc2 && s[1] < 0xa0))
			printf("\\u%04x", *s == 0x7f ? *s : *++s);
		else
			putchar_unlocked(*s);
	}
	json_object_put(value);
}

void print(struct json_object *value)
{
	print_inline(value);
	putchar('\n');
}

void add_device(struct json_object *object, uint32_t ifindex, const char *ifname)
{
	add_number(object, "ifindex", ifindex);
	add_text(object, "ifname", ifname);
}

struct json_object *new_texts(const struct problem *texts)
{
	struct json_object *list = json_object_new_array();

	for_each(const struct problem, each, texts)
		append(list, json_object_new_string(each->text));
	return list;
}
