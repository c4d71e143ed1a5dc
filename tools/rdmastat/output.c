// SPDX-License-Identifier: GPL-2.0
/* Where output goes, and how the program fails. */
#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rdmastat.h"

void (*before_failing)(void);
static char *target, *temporary;

/* @format may have %m. */
void fail(int status, const char *format, ...)
{
	int error = errno;
	va_list arguments;

	if (before_failing)
		before_failing();
	if (temporary)
		unlink(temporary);

	fputs("rdmastat: ", stderr);
	errno = error;
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	exit(status);
}

void *need(void *allocated)
{
	if (!allocated)
		fail(EXIT_FAILURE, "out of memory");
	return allocated;
}

/* JSON allows some characters raw that a terminal would obey. */
void print_json(struct json_object *value)
{
	const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	for (const unsigned char *s = need((void *)json); *s; s++) {
		if (*s == 0x7f || (s[0] == 0xc2 && s[1] < 0xa0))
			printf("\\u%04x", *s == 0x7f ? *s : *++s);
		else
			putchar_unlocked(*s);
	}
	putchar('\n');
}

/* With --output, send stdout to a file that node_exporter will not pick up. */
void output_begin(void)
{
	mode_t mask = umask(0);
	struct stat old;
	char *name;
	int fd;

	umask(mask);
	if (!options.output)
		return;

	target = realpath(options.output, NULL) ?: need(strdup(options.output));
	if (lstat(target, &old))
		old.st_mode = S_IFREG | (0666 & ~mask);
	if (!S_ISREG(old.st_mode))
		fail(EXIT_FAILURE, "%s is not a regular file", options.output);

	need(asprintf(&name, "%s.XXXXXX", target) < 0 ? NULL : name);
	fd = mkstemp(name);
	if (fd >= 0)
		temporary = name;
	if (fd < 0 || fchmod(fd, old.st_mode & 0777) || dup2(fd, STDOUT_FILENO) < 0)
		fail(EXIT_FAILURE, "cannot write %s: %m", options.output);
}

void output_end(void)
{
	if (fflush(stdout) || ferror(stdout) ||
	    (temporary && (fsync(STDOUT_FILENO) || rename(temporary, target))))
		fail(EXIT_FAILURE, "cannot write %s: %m", options.output ?: "the output");
	free(temporary);
	temporary = NULL;
}
