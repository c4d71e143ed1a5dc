// SPDX-License-Identifier: GPL-2.0
/* Making other people's text safe, and numbers readable. */
#include <time.h>
#include <utf8proc.h>

#include "util/text.h"

#define REPLACEMENT_CHARACTER	"\xef\xbf\xbd"

/* Returns how many bytes that was. One that is not UTF-8 gives a *@code of -1. */
static int next_character(const char *text, int32_t *code)
{
	int length;

	*code = (unsigned char)*text;
	if (*code < 0x80)
		return 1;
	length = utf8proc_iterate((const uint8_t *)text, strnlen(text, 4), code);
	return length > 0 ? length : 1;
}

/* A copy in which bytes that are not UTF-8 are replaced. */
char *text_copy_valid(struct obstack *arena, const char *text)
{
	int32_t code;

	for (int length; *text; text += length) {
		length = next_character(text, &code);
		if (code < 0)
			obstack_grow(arena, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
		else
			obstack_grow(arena, text, length);
	}
	return arena_finish_text(arena);
}

/* C1 controls, line separators, and the marks that reverse the text after them. */
static bool is_wide_control(int32_t code)
{
	return (code >= 0x80 && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* With control characters spelt out, so that a terminal does not obey them. */
void text_put_harmless(const char *text, FILE *file)
{
	int32_t code;

	for (int length; *text; text += length) {
		length = next_character(text, &code);
		if (code < 0)
			fputs(REPLACEMENT_CHARACTER, file);
		else if (code < ' ' || code == 0x7f || code == '\\')
			fprintf(file, "\\x%02x", code);
		else if (is_wide_control(code))
			fprintf(file, "\\u%04x", code);
		else if (length == 1)
			putc_unlocked(*text, file);
		else
			fwrite(text, 1, length, file);
	}
}

/* Most names are, and then need no copy. */
bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '\\')
		text++;
	return !*text;
}

/* As text_put_harmless() prints it, in a string that the caller frees. */
char *text_make_harmless(const char *text)
{
	char *harmless;
	size_t size;
	FILE *file = need(open_memstream(&harmless, &size));

	text_put_harmless(text, file);
	return need(fclose(file) ? NULL : harmless);
}

/* Move *@text past a character, and return how many cells of a terminal it takes. */
static int pass_character(const char **text)
{
	int32_t code;

	*text += next_character(*text, &code);
	return code > '~' && utf8proc_charwidth(code) == 2 ? 2 : 1;
}

/* This and the next three are for text that is harmless already. */
int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += pass_character(&text);
	return width;
}

/* How many of its first bytes fit in @width. */
int text_head(const char *text, int width)
{
	const char *end = text, *next = text;

	while (*next && (width -= pass_character(&next)) >= 0)
		end = next;
	return end - text;
}

/* As much of its end as fits in @width. */
const char *text_tail(const char *text, int width)
{
	for (int excess = text_width(text) - width; excess > 0 && *text;)
		excess -= pass_character(&text);
	return text;
}

/* Move *@text past a line that ends within @width, at a space if it can, and return its length. */
int text_next_line(const char **text, int width)
{
	int length = text_head(*text, width > 2 ? width : 2);
	const char *space = (*text)[length] ? memrchr(*text, ' ', length + 1) : NULL;

	if (space)
		length = space - *text;
	*text += length + !!space;
	return length;
}

const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Three digits, a power of 1000 and @unit. */
const char *text_human(char text[HUMAN_SIZE], double number, const char *unit)
{
	static const char * const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t power = 0;
	int decimals;

	for (; number >= 999.5 && power + 1 < ARRAY_SIZE(prefixes); power++)
		number /= 1000;
	decimals = !number || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
	snprintf(text, HUMAN_SIZE, "%.*f%s%s%s", decimals, number, power || *unit == 'B' ? " " : "",
		 prefixes[power], unit);
	return text;
}

/* Digits and nothing else. */
bool text_parse_number(const char *text, unsigned int max, unsigned int *number)
{
	unsigned long long value = strtoull(text, NULL, 10);

	*number = value;
	return *text && !text[strspn(text, "0123456789")] && value <= max;
}

/* Of a time since 1970. */
const char *text_date(struct obstack *arena, uint64_t milliseconds)
{
	time_t time = milliseconds / 1000;
	char text[32];

	strftime(text, sizeof(text), "%FT%T", localtime(&time));
	return arena_printf(arena, "%s", text);
}
