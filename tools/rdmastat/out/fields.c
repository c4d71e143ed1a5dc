// SPDX-License-Identifier: GPL-2.0
/* The pieces of a line of text. One that would be too long goes on in the next. */
#include <stdarg.h>
#include <time.h>

#include "out/fields.h"
#include "util/text.h"

#define INDENT	4

/* How much of the line has been printed through this file. */
static int column;

/* printf() would be most of the time that a long list takes. */
const char *decimal(char text[NUMBER_SIZE], uint64_t number)
{
	char *digit = text + NUMBER_SIZE - 1;

	*digit = '\0';
	do {
		*--digit = '0' + number % 10;
	} while (number /= 10);
	return digit;
}

/* Returns its length. Words are short, and this is quicker for them than fputs(). */
static int put_text(const char *text)
{
	const char *next = text;

	while (*next)
		putchar_unlocked(*next++);
	return next - text;
}

void print_begin(const char *text)
{
	column = put_text(text);
}

/* Begin a line that belongs to the last. Its first word adds a space. */
void print_indent(void)
{
	print_begin("   ");
}

void print_break(void)
{
	putchar_unlocked('\n');
	print_indent();
}

static void make_room(int width)
{
	if (column + width > LINE_WIDTH && column >= INDENT)
		print_break();
}

/* One that no line has room for is split. */
static void put_word(const char *word, int width)
{
	putchar_unlocked(' ');
	column++;
	while (column + width > LINE_WIDTH) {
		int length = text_head(word, LINE_WIDTH - column);

		printf("%.*s\n%*s", length, word, INDENT, "");
		word += length;
		width = text_width(word);
		column = INDENT;
	}
	put_text(word);
	column += width;
}

/* " key text", if there is @text. @key may be NULL. */
void print_field(const char *key, const char *text)
{
	char *copy = !text || text_is_plain(text) ? NULL : text_make_harmless(text);
	int width, key_width = key ? strlen(key) : 0;

	if (!text)
		return;

	width = copy ? text_width(copy) : (int)strlen(text);
	make_room(!!key + key_width + 1 + width);
	if (key)
		put_word(key, key_width);
	put_word(copy ?: text, width);
	free(copy);
}

void print_formatted(const char *key, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	need(vasprintf(&text, format, arguments) < 0 ? NULL : text);
	va_end(arguments);
	print_field(key, text);
	free(text);
}

void print_number(const char *key, uint64_t number)
{
	char text[NUMBER_SIZE];

	print_field(key, decimal(text, number));
}

void print_unless_zero(const char *key, uint64_t number)
{
	if (number)
		print_number(key, number);
}

/* This begins a line, after @prefix. */
void print_link_after(const char *prefix, const char *ifname, uint32_t port)
{
	char text[NUMBER_SIZE];

	print_begin(prefix);
	column += put_text(port ? "link" : "dev");
	print_field(NULL, ifname);
	if (port) {
		column += put_text("/");
		column += put_text(decimal(text, port));
	}
}

void print_link(const char *ifname, uint32_t port)
{
	print_link_after("", ifname, port);
}

void print_time(const char *key, uint64_t milliseconds)
{
	time_t time = milliseconds / 1000;
	char text[32];

	strftime(text, sizeof(text), "%FT%T", localtime(&time));
	print_field(key, text);
}

/* End the line, with the families of @record that are stale. */
void print_end(const struct record *record)
{
	char list[256] = "";

	for_each(const struct stale, stale, record->stale)
		snprintf(list + strlen(list), sizeof(list) - strlen(list), ",%s", stale->family);
	if (*list)
		print_field("STALE", list + 1);
	putchar_unlocked('\n');
}

/* Sentences after a @label. Their further lines start at column @indent. */
void print_paragraph(const char *label, int indent, const char *text)
{
	char *harmless = text_make_harmless(text);
	const char *rest = harmless;
	int used = printf("%s", label);

	for (;;) {
		const char *line = rest;

		printf("%.*s\n", text_next_line(&rest, LINE_WIDTH - used), line);
		if (!*rest)
			break;
		used = printf("%*s", indent, "");
	}
	free(harmless);
}

void print_wrapped(const char *text)
{
	print_paragraph("    ", INDENT, text);
}
