/* SPDX-License-Identifier: GPL-2.0 */
/* Tables, lists, and arenas for what is freed together. Lack of memory ends the program. */
#ifndef _RDMASTAT_UTIL_MEMORY_H
#define _RDMASTAT_UTIL_MEMORY_H

#include <obstack.h>

#include "util/fail.h"

#define uthash_fatal(message)	fail(EXIT_FAILURE, message)
#include <uthash.h>
#include <utlist.h>

/* For a list of utlist.h, or any other with a @next. */
#define for_each(type, item, list) \
	for (type *(item) = (list); (item); (item) = (item)->next)

#define arena_new(arena, type)	((type *)arena_zalloc(arena, sizeof(type)))

void arena_init(struct obstack *arena);
void arena_free(struct obstack *arena);
void *arena_zalloc(struct obstack *arena, size_t size);
char *arena_finish_text(struct obstack *arena);
__printf(2, 3) char *arena_printf(struct obstack *arena, const char *format, ...);

#endif
