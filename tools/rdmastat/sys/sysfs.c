// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <unistd.h>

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

/* A guest's VF has no parent there, and so counts as a whole adapter. */
bool sysfs_is_virtual(const char *function)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/physfn", function);
	return strstr(function, ".sf.") || !access(path, F_OK);
}
