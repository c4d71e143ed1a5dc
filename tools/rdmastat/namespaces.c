// SPDX-License-Identifier: GPL-2.0
/* Telling people which network namespace an inode number is, and who a pid. */
#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#include "rdmastat.h"

#define NETNS_RUN_DIR	"/run/netns"

/* Inode numbers, as text, to objects with a "netns" name and a "pid". */
static struct json_object *known;
static dev_t nsfs;
/* Pids, as text, to objects with a "comm" and a "cgroup". */
static struct json_object *processes;

static struct json_object *entry_for(unsigned long inode)
{
	char key[32];

	snprintf(key, sizeof(key), "%lu", inode);
	return get(known, key) ?: add(known, key, new_object());
}

/* NULL if @dir/@name@suffix is not a namespace that we may look at. */
static struct json_object *entry_at(const char *dir, const char *name, const char *suffix)
{
	char path[PATH_MAX];
	struct stat st;

	snprintf(path, sizeof(path), "%s/%s%s", dir, name, suffix);
	return stat(path, &st) || st.st_dev != nsfs ? NULL : entry_for(st.st_ino);
}

static void note_name(const char *name)
{
	struct json_object *entry = entry_at(NETNS_RUN_DIR, name, "");

	if (entry && !get(entry, "netns"))
		add_text(entry, "netns", name);
}

/* /proc is in order, so this keeps the lowest number: mostly the oldest process. */
static void note_process(const char *name)
{
	struct json_object *entry = atoi(name) ? entry_at("/proc", name, "/ns/net") : NULL;

	if (entry && !get(entry, "pid"))
		add_number(entry, "pid", atoi(name));
}

static void scan(const char *path, void (*note)(const char *name))
{
	DIR *dir = opendir(path);
	struct dirent *file;

	if (!dir)
		return;
	while ((file = readdir(dir)))
		note(file->d_name);
	closedir(dir);
}

static void scan_once(void)
{
	struct stat st;

	if (known)
		return;

	known = new_object();
	if (!stat("/proc/self/ns/net", &st))
		nsfs = st.st_dev;
	scan(NETNS_RUN_DIR, note_name);
	scan("/proc", note_process);
}

/* Read a file of a process, without its last newline. It may have exited. */
static bool read_proc(int pid, const char *name, char *text, size_t size)
{
	size_t length;
	FILE *file;

	snprintf(text, size, "/proc/%d/%s", pid, name);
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

/* Add "pid", and what can be found of "comm" and "cgroup". */
void describe_process(struct json_object *record, int pid)
{
	static const char * const keys[] = { "comm", "cgroup", NULL };
	struct json_object *process;
	char text[4 * PATH_MAX];

	add_number(record, "pid", pid);
	processes = processes ?: new_object();
	process = get(processes, get_text(record, "pid"));
	if (!process) {
		process = add(processes, get_text(record, "pid"), new_object());
		if (read_proc(pid, "comm", text, sizeof(text)))
			add_text(process, "comm", text);
		if (read_proc(pid, "cgroup", text, sizeof(text)) && cgroup_path(text))
			add_text(process, "cgroup", cgroup_path(text));
	}
	copy_fields(record, process, keys);
}

/* Add "inode", "netns" if it has a name, and perhaps one of its processes. */
void describe_namespace(struct json_object *record, uint32_t inode, bool with_process)
{
	struct json_object *entry;

	scan_once();
	entry = entry_for(inode);
	if (get(entry, "netns"))
		add(record, "netns", json_object_get(get(entry, "netns")));
	add_number(record, "inode", inode);
	if (with_process && get(entry, "pid"))
		describe_process(record, json_object_get_int(get(entry, "pid")));
}

/* What to call the namespace of @record. */
const char *namespace_name(char text[NETNS_NAME_SIZE], struct json_object *record)
{
	if (get(record, "netns"))
		return get_text(record, "netns");
	if (!get(record, "inode"))
		return "(exited)";
	snprintf(text, NETNS_NAME_SIZE, "net:[%s]", get_text(record, "inode"));
	return text;
}

/* Names and numbers are reused. */
void forget_descriptions(void)
{
	json_object_put(known);
	json_object_put(processes);
	known = NULL;
	processes = NULL;
}
