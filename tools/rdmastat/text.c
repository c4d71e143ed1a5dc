// SPDX-License-Identifier: GPL-2.0
/* Making other people's text safe, and numbers readable. */
#include "rdmastat.h"

#define REPLACEMENT_CHARACTER	"\xef\xbf\xbd"
/* The most that either function below makes of one byte. */
#define MAX_GROWTH		4

/* Returns the length of the UTF-8 character at @text, or 0 if it is not a valid one. */
static int decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *s = (const unsigned char *)text;
	int length = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;

	*code = *s;
	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s > 0xf4)
		return 0;

	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

/* C1 controls, line separators, and the marks that reverse the text after them. */
static bool is_wide_control(uint32_t code)
{
	return (code >= 0x80 && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static char *convert(const char *text, bool escape)
{
	char *result = need(malloc(strlen(text) * MAX_GROWTH + 1)), *end = result;
	uint32_t code;

	while (*text) {
		int length = decode(text, &code);

		if (!length)
			end = stpcpy(end, REPLACEMENT_CHARACTER);
		else if (escape && (code < ' ' || code == 0x7f || code == '\\'))
			end += sprintf(end, "\\x%02x", code);
		else if (escape && is_wide_control(code))
			end += sprintf(end, "\\u%04x", code);
		else
			end = mempcpy(end, text, length);
		text += length ?: 1;
	}
	*end = '\0';
	return result;
}

/* A copy in which bytes that are not UTF-8 are replaced. */
char *text_make_valid(const char *text)
{
	return convert(text, false);
}

/* The same with control characters spelt out, so that a terminal does not obey them. */
char *text_make_harmless(const char *text)
{
	return convert(text, true);
}

/* Move *@text past a line that breaks at a space within @width, and return its length. */
int text_next_line(const char **text, int width)
{
	int length = strlen(*text);
	const char *space = length > width ? memrchr(*text, ' ', width + 1) : NULL;

	if (space)
		length = space - *text;
	*text += length + !!space;
	return length;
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
