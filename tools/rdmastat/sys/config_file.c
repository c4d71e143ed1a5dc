// SPDX-License-Identifier: GPL-2.0
/* Reading the settings file, and saying what is wrong with its lines. */
#include <stdarg.h>

#include "sys/config_file.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_LINE	4096

void config_complain(struct config *config, unsigned int line, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "rdmastat: %s:%u: ", config->path, line);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	config->bad = true;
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

/* Reports every bad line. */
void config_read(struct config *config, FILE *file)
{
	char buffer[MAX_LINE], *text;
	const char *fault;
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
		fault = config_parse_line(config, line, text);
		if (fault)
			config_complain(config, line, "%s", fault);
	}
	if (ferror(file))
		fail(EXIT_FAILURE, "cannot read %s: %m", config->path);
}
