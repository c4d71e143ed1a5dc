// SPDX-License-Identifier: GPL-2.0
/*
 * Names that must outlive where they came from. Each is the target of a symbolic link,
 * which is never followed: that is made whole or not at all, and only once.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sys/memo.h"

#define MEMO_DIR	"/run/rdmastat"
#define DAY		86400
#define KEEP_FOR	(30 * DAY)

/* NULL if there is none. */
const char *memo_recall(struct obstack *arena, const char *key)
{
	char path[PATH_MAX], value[PATH_MAX];
	ssize_t length;

	snprintf(path, sizeof(path), MEMO_DIR "/%s", key);
	length = readlink(path, value, sizeof(value));
	if (length < 0)
		return NULL;

	utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
	return arena_printf(arena, "%.*s", (int)length, value);
}

/* Once for each run of the command is often enough. */
static void forget_unused(void)
{
	static bool done;
	struct dirent *file;
	struct stat st;
	DIR *dir;

	dir = done ? NULL : opendir(MEMO_DIR);
	done = true;
	if (!dir)
		return;

	while ((file = readdir(dir)))
		if (!fstatat(dirfd(dir), file->d_name, &st, AT_SYMLINK_NOFOLLOW) &&
		    S_ISLNK(st.st_mode) && st.st_mtime < time(NULL) - KEEP_FOR)
			unlinkat(dirfd(dir), file->d_name, 0);
	closedir(dir);
}

/* Only root can, and for the rest this does nothing. */
void memo_keep(const char *key, const char *value)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), MEMO_DIR "/%s", key);
	/* Users read the names of their own jobs, whatever the umask. */
	if (!mkdir(MEMO_DIR, 0755))
		chmod(MEMO_DIR, 0755);
	if (!symlink(value, path))
		forget_unused();
}
