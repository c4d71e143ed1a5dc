// SPDX-License-Identifier: GPL-2.0
/* The pieces of a line of text. */
#include <time.h>

#include "out/fields.h"
#include "util/text.h"

#define PAGE_WIDTH	74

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

/* " key text", if there is @text. */
void print_field(const char *key, const char *text)
{
	if (!text)
		return;
	putchar_unlocked(' ');
	text_put_harmless(key, stdout);
	putchar_unlocked(' ');
	text_put_harmless(text, stdout);
}

void print_number(const char *key, uint64_t number)
{
	char text[NUMBER_SIZE];

	print_field(key, decimal(text, number));
}

void print_link(const char *ifname, uint32_t port)
{
	fputs_unlocked(port ? "link " : "dev ", stdout);
	text_put_harmless(ifname, stdout);
	if (port)
		printf("/%u", port);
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
	for_each(const struct stale, stale, record->stale)
		printf("%s%s", stale == record->stale ? " STALE " : ",", stale->family);
	putchar_unlocked('\n');
}

void print_wrapped(const char *text)
{
	for (const char *line = text; *line; line = text)
		printf("    %.*s\n", text_next_line(&text, PAGE_WIDTH), line);
}
