// SPDX-License-Identifier: GPL-2.0
/* Which cgroup is a job. */
#include <linux/percpu.h>
#include <linux/string.h>
#include <linux/workqueue.h>

#include "base.h"
#include "cgroup.h"

/* The id of the last cgroup that was in a job, above the level of that job. */
#define LEVEL_BITS	8
static DEFINE_PER_CPU(u64, last_found);

static bool has_suffix(const char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	return length >= tail && !strcmp(name + length - tail, suffix);
}

/* Whether a manager keeps its jobs below a cgroup of this name. */
static bool holds_jobs(const char *name)
{
	static const char * const managers[] = {
		"kubepods", "burstable", "besteffort", "docker", "libpod_parent",
	};

	if (has_suffix(name, ".slice"))
		return !strstr(name, "-pod");
	return match_string(managers, ARRAY_SIZE(managers), name) >= 0;
}

bool rdmastat_cgroup_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

/* The way goes down from the root, so that no name which a tenant has chosen is looked at. */
static struct cgroup *find_job(struct cgroup *leaf)
{
	char path[sizeof("/") + NAME_MAX];
	struct cgroup *cgroup;
	int level;

	for (level = 1; level <= leaf->level; level++) {
		cgroup = cgroup_ancestor(leaf, level);
		if (kernfs_path_from_node(cgroup->kn, cgroup_parent(cgroup)->kn, path,
					  sizeof(path)) < 0)
			return cgroup;
		if (has_suffix(path, "slurmstepd.scope"))
			return cgroup_ancestor(leaf, level + 1);
		if (!holds_jobs(path + 1))
			return cgroup;
	}
	return NULL;
}

/* Ids are not reused and cgroups not renamed, so the answer for one never changes. */
static struct cgroup *recall_job(struct cgroup *leaf)
{
	u64 last = this_cpu_read(last_found);
	struct cgroup *job;

	if (last >> LEVEL_BITS == cgroup_id(leaf))
		return cgroup_ancestor(leaf, last & GENMASK(LEVEL_BITS - 1, 0));

	job = find_job(leaf);
	if (job && job->level < BIT(LEVEL_BITS))
		this_cpu_write(last_found, cgroup_id(leaf) << LEVEL_BITS | job->level);
	return job;
}

/* With a reference, or NULL if @task is in no job. */
struct cgroup *rdmastat_cgroup_get_job(struct task_struct *task)
{
	struct cgroup *job;

	rcu_read_lock();
	job = recall_job(task_dfl_cgroup(task));
	if (job && (rdmastat_cgroup_removed(job) || !cgroup_tryget(job)))
		job = NULL;
	rcu_read_unlock();
	return job;
}

struct lookup {
	struct work_struct work;
	u64 id;
	struct cgroup *cgroup;
};

static void look_up(struct work_struct *work)
{
	struct lookup *lookup = container_of(work, struct lookup, work);

	lookup->cgroup = cgroup_get_from_id(lookup->id);
}

/* With a reference, or NULL. The caller may be in a container, and a worker sees them all. */
struct cgroup *rdmastat_cgroup_get_by_id(u64 id)
{
	struct lookup lookup = { .id = id };

	INIT_WORK_ONSTACK(&lookup.work, look_up);
	queue_work(rdmastat_wq, &lookup.work);
	flush_work(&lookup.work);
	destroy_work_on_stack(&lookup.work);
	return IS_ERR(lookup.cgroup) ? NULL : lookup.cgroup;
}
