/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_FAIL_H
#define _RDMASTAT_UTIL_FAIL_H

#include "util/base.h"

enum {
	EXIT_USAGE = 2,
	EXIT_NOT_LOADED = 3,
	EXIT_UNHEALTHY = 4,
};

void fail_with(int status);
__noreturn __printf(2, 3) void fail(int status, const char *format, ...);
void *need(void *allocated);

#endif
