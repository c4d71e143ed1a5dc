/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_TENANT_H
#define _RDMASTAT_SYS_TENANT_H

#include <sys/types.h>

#include "model/config.h"

/* A temporary owner: tools/loopback in a cgroup of its own. */
struct tenant {
	/* Of its cgroup, or 0 if it is the host. */
	uint64_t id;
	uint32_t ifindex;
	char cgroup[64];
	pid_t pid;
	int line;
	/* It has done its work, and @says its results. If not, that is why. */
	bool succeeded;
	/* The device has no such thing. */
	bool unable;
	char says[160];
	struct tenant *next;
};

const char *tenants_begin(void);
struct tenant *tenant_start(struct port_id id, bool as_host, const char *action,
			    unsigned int count);
bool tenants_end(void);

#endif
