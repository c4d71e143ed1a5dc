/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_SHORTEN_H
#define _RDMASTAT_UTIL_SHORTEN_H

#include "util/memory.h"

const char *shorten(struct obstack *arena, const char *name, int width);
void shorten_all(struct obstack *arena, const char **names, size_t count, int width);

#endif
