// SPDX-License-Identifier: GPL-2.0
/* What the managers of jobs say of them in a cgroup's path. */
#include <uapi/rdmastat.h>

#include "model/names.h"

#define HEX		"0123456789abcdef"
#define ID_LENGTH	64
#define SHORT_ID_LENGTH	12
/* A static pod's is a hash, with no dashes. */
#define MIN_POD_UID	32

static bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

/* "podUID", or under systemd "kubepods-CLASS-podUID.slice" with underscores for dashes. */
static const char *pod_uid(struct obstack *arena, const char *job)
{
	const char *mark = strstr(job, "-pod");
	const char *start = mark ? mark + strlen("-pod") : job + strlen("pod");
	size_t length;
	char *uid;

	if (!mark && strncmp(job, "pod", strlen("pod")))
		return NULL;
	length = strspn(start, HEX "-_");
	if (length < MIN_POD_UID)
		return NULL;

	uid = arena_printf(arena, "%.*s", (int)length, start);
	for (char *c = uid; (c = strchr(c, '_'));)
		*c = '-';
	return uid;
}

/* The uid of the first pod on the way down @path, which may go on into its containers. */
const char *names_pod_in_path(struct obstack *arena, const char *path)
{
	char *rest = arena_printf(arena, "%s", path);
	const char *level, *uid = NULL;

	while (!uid && (level = strsep(&rest, "/")))
		uid = pod_uid(arena, level);
	return uid;
}

/* "ID" or "ENGINE-ID", and under systemd with ".scope". */
static const char *container_id(struct obstack *arena, const char *job)
{
	const char *dash = strrchr(job, '-'), *id = dash ? dash + 1 : job;

	return strspn(id, HEX) == ID_LENGTH ? arena_printf(arena, "%.*s", ID_LENGTH, id) : NULL;
}

/* Fill in what the path tells. Returns who would know a container's name. */
enum engine names_from_cgroup(struct obstack *arena, struct identity *identity)
{
	const char *path = identity->cgroup, *job = path ? strrchr(path, '/') : NULL;

	if (!job++)
		return ENGINE_OTHER;

	if (strstr(path, "slurmstepd.scope/")) {
		/* From 26.05 on it is the job's unique id alone. "system" is Slurm's own. */
		if (strcmp(job, "system"))
			identity->slurm_job = job + (strncmp(job, "job_", 4) ? 0 : 4);
		return ENGINE_OTHER;
	}

	identity->pod_uid = pod_uid(arena, job);
	identity->container_id = container_id(arena, job);
	if (!identity->container_id && (has_suffix(job, ".service") || has_suffix(job, ".scope")))
		identity->unit = job;
	if (strstr(path, "/libpod"))
		return ENGINE_PODMAN;
	return strstr(path, "/docker") ? ENGINE_DOCKER : ENGINE_OTHER;
}

/* A namespace's name has no slash, so nobody can pass for a pod or a job by choosing one. */
const char *names_choose(struct obstack *arena, const struct identity *identity)
{
	if (identity->kind == RDMASTAT_OWNER_HOST)
		return "(host)";
	if (identity->pod)
		return arena_printf(arena, "pod/%s/%s", identity->pod_namespace, identity->pod);
	if (identity->pod_uid)
		return arena_printf(arena, "pod/%s", identity->pod_uid);
	if (identity->container)
		return arena_printf(arena, "container/%s", identity->container);
	if (identity->container_id)
		return arena_printf(arena, "container/%.*s", SHORT_ID_LENGTH,
				    identity->container_id);
	if (identity->netns && !identity->nameless)
		return identity->netns;
	if (identity->slurm_job)
		return arena_printf(arena, "slurm/%s", identity->slurm_job);
	return identity->netns ?: identity->module ?: identity->unit ?: identity->cgroup ?: "";
}

size_t names_list(const struct identity *identity, struct name names[MAX_NAMES])
{
	const struct name all[MAX_NAMES] = {
		{ "slurm_job", identity->slurm_job },
		{ "pod_namespace", identity->pod_namespace },
		{ "pod", identity->pod },
		{ "pod_uid", identity->pod_uid },
		{ "container", identity->container },
		{ "container_id", identity->container_id },
		{ "unit", identity->unit },
		{ "module", identity->module },
		{ "netns", identity->nameless ? NULL : identity->netns },
		{ "user", identity->user },
		{ "comm", identity->comm },
		{ "cgroup", identity->cgroup },
	};
	size_t num = 0;

	for (size_t i = 0; i < MAX_NAMES; i++)
		if (all[i].value)
			names[num++] = all[i];
	return num;
}
