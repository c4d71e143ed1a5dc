// SPDX-License-Identifier: GPL-2.0
#include "sys/sysfs.h"
#include "util/text.h"

/* The first line of a file, or NULL. */
const char *sysfs_read(struct obstack *arena, const char *folder, const char *name)
{
	FILE *file = fopen(arena_printf(arena, "%s/%s", folder, name), "re");
	char line[128];
	bool has_line;

	if (!file)
		return NULL;
	has_line = fgets(line, sizeof(line), file);
	fclose(file);
	if (!has_line)
		return NULL;
	*strchrnul(line, '\n') = '\0';
	return text_copy_valid(arena, line);
}
