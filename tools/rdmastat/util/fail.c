// SPDX-License-Identifier: GPL-2.0
/* How the program fails. */
#include <limits.h>
#include <stdarg.h>

#include "util/fail.h"

static char message[2 * PATH_MAX];
static int failure_status = EXIT_FAILURE;

/* This runs after the exit handlers, one of which may give the terminal back. */
static __destructor void print_message(void)
{
	if (*message)
		fprintf(stderr, "rdmastat: %s\n", message);
}

/* For a command in which 1 means something else. */
void fail_with(int status)
{
	failure_status = status;
}

/* @format may have %m. */
void fail(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	exit(status == EXIT_FAILURE ? failure_status : status);
}

void *need(void *allocated)
{
	if (!allocated)
		fail(EXIT_FAILURE, "out of memory");
	return allocated;
}
