// SPDX-License-Identifier: GPL-2.0
/* The lifespan files of hw_counters. */
#include <errno.h>
#include <unistd.h>

#include "sys/lifespan.h"

static FILE *open_lifespan(struct port_id id, const char *mode)
{
	char path[PATH_MAX], port[32] = "";

	if (id.port)
		snprintf(port, sizeof(port), "/ports/%u", id.port);
	snprintf(path, sizeof(path), "/sys/class/infiniband/%s%s/hw_counters/lifespan",
		 id.ifname, port);
	return fopen(path, mode);
}

int lifespan_get(struct port_id id, unsigned int *milliseconds)
{
	FILE *file = open_lifespan(id, "re");
	int error;

	if (!file)
		return errno == ENOENT ? EOPNOTSUPP : errno;
	error = fscanf(file, "%u", milliseconds) == 1 ? 0 : EIO;
	fclose(file);
	return error;
}

int lifespan_set(struct port_id id, unsigned int milliseconds)
{
	FILE *file = open_lifespan(id, "r+e");

	/* OFED's file for a port refuses even root. */
	if (!file)
		return errno == EACCES && !geteuid() ? EOPNOTSUPP : errno;
	fprintf(file, "%u\n", milliseconds);
	return fclose(file) ? errno : 0;
}
