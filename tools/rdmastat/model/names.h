/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_NAMES_H
#define _RDMASTAT_MODEL_NAMES_H

#include "model/sample.h"

enum engine { ENGINE_OTHER, ENGINE_DOCKER, ENGINE_PODMAN };

enum engine names_from_cgroup(struct obstack *arena, struct identity *identity);
const char *names_pod_in_path(struct obstack *arena, const char *path);
const char *names_choose(struct obstack *arena, const struct identity *identity);

/* Each name that an owner has, under its key in JSON and in metrics. */
struct name {
	const char *key, *value;
};

#define MAX_NAMES	12

size_t names_list(const struct identity *identity, struct name names[MAX_NAMES]);

#endif
