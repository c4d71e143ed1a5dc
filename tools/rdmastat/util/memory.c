// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "util/memory.h"

#define CHUNK_SIZE	65536

static void *allocate_chunk(long size)
{
	return need(malloc(size));
}

void arena_init(struct obstack *arena)
{
	obstack_specify_allocation(arena, CHUNK_SIZE, 0, allocate_chunk, free);
}

void arena_free(struct obstack *arena)
{
	obstack_free(arena, NULL);
}

void *arena_zalloc(struct obstack *arena, size_t size)
{
	return memset(obstack_alloc(arena, size), 0, size);
}

/* End the text that has been growing in @arena. */
char *arena_finish_text(struct obstack *arena)
{
	obstack_1grow(arena, '\0');
	return obstack_finish(arena);
}

char *arena_printf(struct obstack *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	obstack_vprintf(arena, format, arguments);
	va_end(arguments);
	return arena_finish_text(arena);
}
