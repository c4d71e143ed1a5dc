/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_BASE_H
#define _RDMASTAT_UTIL_BASE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(number)		(1U << (number))
#define __printf(text, first)	__attribute((format(printf, text, first)))
#define __noreturn		__attribute((noreturn))
#define __destructor		__attribute((destructor))

/* -1, 0 or 1. */
#define compare(a, b)		(((a) > (b)) - ((a) < (b)))

#endif
