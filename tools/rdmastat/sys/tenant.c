// SPDX-License-Identifier: GPL-2.0
/* Making the self-test's owners, and leaving no trace of them. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/genl.h"
#include "sys/tenant.h"
#include "util/clock.h"

#define HELPER		"../libexec/rdmastat/loopback"
#define CGROUP		"rdmastat-selftest-%d"
#define MAX_TENANTS	4
#define PATIENCE_MS	15000
#define RETRY_US	20000

/* The root of the cgroups. Its lock keeps out another self-test. */
static int root = -1;
static struct tenant *tenants;
static char helper[PATH_MAX];

static int open_root(void)
{
	static const char * const mounts[] = { "/sys/fs/cgroup", "/sys/fs/cgroup/unified" };
	struct statfs fs;

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++)
		if (!statfs(mounts[i], &fs) && fs.f_type == CGROUP2_SUPER_MAGIC)
			return open(mounts[i], O_DIRECTORY | O_CLOEXEC);
	return -1;
}

static void end_at_exit(void)
{
	tenants_end();
}

/* Returns why there can be none, or NULL. */
const char *tenants_begin(void)
{
	char *self = realpath("/proc/self/exe", NULL), name[sizeof(tenants->cgroup)];

	snprintf(helper, sizeof(helper), "%s/" HELPER, self ? dirname(self) : "");
	free(self);
	if (access(helper, X_OK))
		return "libexec/rdmastat/loopback is not installed";

	root = open_root();
	if (root < 0)
		return "cgroup v2 is not mounted";
	if (flock(root, LOCK_EX | LOCK_NB))
		fail(EXIT_FAILURE, "another self-test is running");

	/* One that was killed may have left these. */
	for (int i = 1; i <= MAX_TENANTS; i++) {
		snprintf(name, sizeof(name), CGROUP, i);
		unlinkat(root, name, AT_REMOVEDIR);
	}
	atexit(end_at_exit);
	return NULL;
}

static bool make_cgroup(struct tenant *tenant, int number)
{
	struct stat st;

	snprintf(tenant->cgroup, sizeof(tenant->cgroup), CGROUP, number);
	if (mkdirat(root, tenant->cgroup, 0755) || fstatat(root, tenant->cgroup, &st, 0))
		return false;
	tenant->id = st.st_ino;
	return true;
}

static __noreturn void become(const struct tenant *tenant, int line, struct port_id id,
			      const char *action, unsigned int count)
{
	char path[sizeof(tenant->cgroup) + 16], port[16], times[16];
	int procs;

	snprintf(path, sizeof(path), "%s/cgroup.procs", tenant->id ? tenant->cgroup : ".");
	snprintf(port, sizeof(port), "%u", id.port);
	snprintf(times, sizeof(times), "%u", count);
	procs = openat(root, path, O_WRONLY | O_CLOEXEC);
	if (procs >= 0 && write(procs, "0", 1) == 1 && dup2(line, STDIN_FILENO) >= 0 &&
	    dup2(line, STDOUT_FILENO) >= 0)
		execl(helper, helper, id.ifname, port, action, times, NULL);
	dprintf(line, "error cannot start a process: %m\n");
	_exit(EXIT_FAILURE);
}

/* Its one line begins with "ok", "unable" or "error". */
static void hear(struct tenant *tenant)
{
	struct pollfd line = { .fd = tenant->line, .events = POLLIN };
	char text[sizeof(tenant->says)] = "", *rest = text;

	if (poll(&line, 1, PATIENCE_MS) < 1 || read(line.fd, text, sizeof(text) - 1) < 1)
		snprintf(text, sizeof(text), "error the loopback program gave no answer");
	*strchrnul(text, '\n') = '\0';
	strsep(&rest, " ");
	tenant->succeeded = !strcmp(text, "ok");
	tenant->unable = !strcmp(text, "unable");
	snprintf(tenant->says, sizeof(tenant->says), "%s", rest ?: "");
}

/* Returns when it has done @action, or has failed to. It lasts until tenants_end(). */
struct tenant *tenant_start(struct port_id id, bool as_host, const char *action,
			    unsigned int count)
{
	struct tenant *tenant = need(calloc(1, sizeof(*tenant))), *each;
	int number, ends[2];

	tenant->ifindex = id.ifindex;
	LL_APPEND(tenants, tenant);
	LL_COUNT(tenants, each, number);
	if ((!as_host && !make_cgroup(tenant, number)) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		fail(EXIT_FAILURE, "cannot make a temporary owner: %m");

	tenant->pid = fork();
	if (tenant->pid < 0)
		fail(EXIT_FAILURE, "cannot start a process: %m");
	if (!tenant->pid)
		become(tenant, ends[1], id, action, count);
	close(ends[1]);
	tenant->line = ends[0];
	hear(tenant);
	return tenant;
}

/* Have its process exit. One that waits for silent firmware cannot even be killed. */
static void stop(struct tenant *tenant)
{
	double limit = clock_now() + PATIENCE_MS / 1000.0;

	if (tenant->pid <= 0)
		return;

	close(tenant->line);
	if (!tenant->succeeded)
		kill(tenant->pid, SIGKILL);
	while (!waitpid(tenant->pid, NULL, WNOHANG) && clock_now() < limit)
		usleep(RETRY_US);
	tenant->pid = 0;
}

/* The module lets go of an owner once it has read its set for the last time. */
static bool remove_owner(const struct tenant *tenant)
{
	double limit = clock_now() + PATIENCE_MS / 1000.0;
	int error;

	if (unlinkat(root, tenant->cgroup, AT_REMOVEDIR))
		return false;
	while ((error = genl_forget_cgroup(tenant->ifindex, tenant->id)) == EBUSY &&
	       clock_now() < limit)
		usleep(RETRY_US);
	return !error || error == ENOENT;
}

/* Returns whether nothing is left of any. */
bool tenants_end(void)
{
	bool clean = true;

	while (tenants) {
		struct tenant *tenant = tenants;

		tenants = tenant->next;
		stop(tenant);
		if (tenant->id)
			clean &= remove_owner(tenant);
		free(tenant);
	}
	return clean;
}
