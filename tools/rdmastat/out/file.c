// SPDX-License-Identifier: GPL-2.0
/* Where output goes. */
#include <sys/stat.h>
#include <unistd.h>

#include "out/file.h"
#include "util/fail.h"

static const char *name = "the output";
static char *target, *temporary;

static void discard(void)
{
	if (temporary)
		unlink(temporary);
}

/* With a @path, send stdout to a file beside it that node_exporter will not pick up. */
void output_begin(const char *path)
{
	mode_t mask = umask(0);
	struct stat old;
	char *template;
	int fd;

	umask(mask);
	if (!path)
		return;

	name = path;
	target = realpath(path, NULL) ?: need(strdup(path));
	if (lstat(target, &old))
		old.st_mode = S_IFREG | (0666 & ~mask);
	if (!S_ISREG(old.st_mode))
		fail(EXIT_FAILURE, "%s is not a regular file", path);

	need(asprintf(&template, "%s.XXXXXX", target) < 0 ? NULL : template);
	atexit(discard);
	fd = mkstemp(template);
	if (fd >= 0)
		temporary = template;
	if (fd < 0 || fchmod(fd, old.st_mode & 0777) || dup2(fd, STDOUT_FILENO) < 0)
		fail(EXIT_FAILURE, "cannot write %s: %m", path);
}

void output_end(void)
{
	if (fflush(stdout) || ferror(stdout) ||
	    (temporary && (fsync(STDOUT_FILENO) || rename(temporary, target))))
		fail(EXIT_FAILURE, "cannot write %s: %m", name);
	free(temporary);
	temporary = NULL;
}
