// SPDX-License-Identifier: GPL-2.0
/* Telling people which network namespace an inode number is, and who a pid. */
#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <uapi/rdmastat.h>

#include "sys/procfs.h"
#include "util/text.h"

#define NETNS_RUN_DIR	"/run/netns"

struct netns {
	uint32_t inode;
	const char *name;
	int oldest_pid;
	UT_hash_handle hh;
};

struct process {
	int pid;
	const char *comm, *cgroup;
	UT_hash_handle hh;
};

/* It lasts for one sample, as names and numbers are reused. */
struct directory {
	struct obstack *arena;
	dev_t nsfs;
	struct netns *namespaces;
	struct process *processes;
};

static struct netns *netns_for(struct directory *known, uint32_t inode)
{
	struct netns *netns;

	HASH_FIND(hh, known->namespaces, &inode, sizeof(inode), netns);
	if (!netns) {
		netns = arena_new(known->arena, struct netns);
		netns->inode = inode;
		HASH_ADD(hh, known->namespaces, inode, sizeof(inode), netns);
	}
	return netns;
}

/* NULL if @dir/@name@suffix is not a namespace that we may look at. */
static struct netns *netns_at(struct directory *known, const char *dir, const char *name,
			      const char *suffix)
{
	char path[PATH_MAX];
	struct stat st;

	snprintf(path, sizeof(path), "%s/%s%s", dir, name, suffix);
	return stat(path, &st) || st.st_dev != known->nsfs ? NULL : netns_for(known, st.st_ino);
}

static void note_name(struct directory *known, const char *name)
{
	struct netns *netns = netns_at(known, NETNS_RUN_DIR, name, "");

	if (netns && !netns->name)
		netns->name = text_copy_valid(known->arena, name);
}

/* The lowest number is mostly the oldest process. */
static void note_process(struct directory *known, const char *name)
{
	int pid = atoi(name);
	struct netns *netns = pid ? netns_at(known, "/proc", name, "/ns/net") : NULL;

	if (netns && (!netns->oldest_pid || pid < netns->oldest_pid))
		netns->oldest_pid = pid;
}

static void scan(struct directory *known, const char *path,
		 void (*note)(struct directory *known, const char *name))
{
	DIR *dir = opendir(path);
	struct dirent *file;

	if (!dir)
		return;
	while ((file = readdir(dir)))
		note(known, file->d_name);
	closedir(dir);
}

/* Read a file of a process, without its last newline. It may have exited. */
static bool read_proc(const char *pid, const char *name, char *text, size_t size)
{
	size_t length;
	FILE *file;

	snprintf(text, size, "/proc/%s/%s", pid, name);
	file = fopen(text, "re");
	if (!file)
		return false;

	length = fread(text, 1, size - 1, file);
	fclose(file);
	text[length && text[length - 1] == '\n' ? length - 1 : length] = '\0';
	return length;
}

/* The unified hierarchy has the last line, "0::PATH". Without it, any will do. */
static const char *cgroup_path(const char *text)
{
	const char *line = strrchr(text, '\n') ?: text;
	const char *colon = strchr(line, ':');

	colon = colon ? strchr(colon + 1, ':') : NULL;
	return colon ? colon + 1 : NULL;
}

static const struct process *process_for(struct directory *known, int pid)
{
	struct process *process;
	char text[4 * PATH_MAX], folder[16];

	HASH_FIND_INT(known->processes, &pid, process);
	if (process)
		return process;

	process = arena_new(known->arena, struct process);
	process->pid = pid;
	snprintf(folder, sizeof(folder), "%d", pid);
	if (read_proc(folder, "comm", text, sizeof(text)))
		process->comm = text_copy_valid(known->arena, text);
	if (read_proc(folder, "cgroup", text, sizeof(text)) && cgroup_path(text))
		process->cgroup = text_copy_valid(known->arena, cgroup_path(text));
	HASH_ADD_INT(known->processes, pid, process);
	return process;
}

static bool is_namespace(const struct record *record)
{
	return record->kind == RECORD_NETNS ||
	       (record->kind == RECORD_OWNER &&
		record->owner.identity->kind == RDMASTAT_OWNER_NETNS);
}

/* A namespace is known by one of its processes. */
static void describe(struct directory *known, struct record *record)
{
	struct owner *owner = &record->owner;

	if (owner->inode) {
		const struct netns *netns = netns_for(known, owner->inode);

		owner->netns = netns->name;
		if (is_namespace(record))
			owner->pid = netns->oldest_pid;
	}
	if (owner->pid) {
		const struct process *process = process_for(known, owner->pid);

		owner->comm = process->comm;
		owner->cgroup = process->cgroup;
	}
}

static bool has_namespaces(const struct sample *sample)
{
	for_each(const struct record, record, sample->records[RECORD_OWNER])
		if (is_namespace(record) && record->owner.inode)
			return true;
	return sample->records[RECORD_NETNS];
}

void procfs_describe_owners(struct sample *sample)
{
	struct directory known = { .arena = &sample->arena };
	struct stat st;

	if (!stat("/proc/self/ns/net", &st))
		known.nsfs = st.st_dev;
	scan(&known, NETNS_RUN_DIR, note_name);
	if (has_namespaces(sample))
		scan(&known, "/proc", note_process);

	for (int kind = 0; kind < NUM_RECORD_KINDS; kind++)
		for_each(struct record, record, sample->records[kind])
			describe(&known, record);
	HASH_CLEAR(hh, known.namespaces);
	HASH_CLEAR(hh, known.processes);
}

/* False only if it is certain that the unified hierarchy has never been mounted. */
bool procfs_has_cgroup2(void)
{
	char text[4 * PATH_MAX];

	return !read_proc("self", "cgroup", text, sizeof(text)) || !strncmp(text, "0::", 3) ||
	       strstr(text, "\n0::");
}
