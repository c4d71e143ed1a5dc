// SPDX-License-Identifier: GPL-2.0
/*
 * verbs-job DEVICE: a verbs application that does as it is told. Each line of
 * input is a command, and gets one line in reply, which ends in "ok" or an error.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"

#define MAX_WORDS	16
#define CGROUPS		"/sys/fs/cgroup"

struct ibv_context *context;
struct ibv_pd *pd;
struct ibv_cq *cq;
struct ibv_mr *buffer;

static const char *device_name;

static void open_device(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	static char memory[BUFFER_SIZE] __aligned(4096);

	context = NULL;
	for (int i = 0; devices && devices[i]; i++)
		if (!strcmp(ibv_get_device_name(devices[i]), device_name))
			context = ibv_open_device(devices[i]);
	if (!context)
		err(1, "cannot open %s", device_name);

	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 64, NULL, NULL, 0);
	buffer = pd ? ibv_reg_mr(pd, memory, BUFFER_SIZE,
				 IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
				 IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC) : NULL;
	if (!cq || !buffer)
		err(1, "cannot set up %s", device_name);
}

/* Close the context, which has no QP left, and open another. */
static int reopen(char **words)
{
	int error = ibv_dereg_mr(buffer) ?: ibv_destroy_cq(cq) ?: ibv_dealloc_pd(pd) ?:
		    ibv_close_device(context);

	open_device();
	return error;
}

static int join(const char *folder)
{
	char path[512];
	int file, error;

	snprintf(path, sizeof(path), "%s/cgroup.procs", folder);
	mkdir(folder, 0755);
	file = open(path, O_WRONLY);
	error = write(file, "0", 1) < 0 ? errno : 0;
	close(file);
	return error;
}

/* new-job PATH: make what follows in that cgroup. */
static int new_job(char **words)
{
	char folder[300];

	snprintf(folder, sizeof(folder), CGROUPS "%s", words[0]);
	return join(folder);
}

static int use_an_mr(void)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, buffer->addr, 1, 0);

	return mr ? ibv_dereg_mr(mr) : errno;
}

/* brief-jobs COUNT [mr]: each has a cgroup, a context and a QP, or only an MR, and ends. */
static int brief_jobs(char **words)
{
	static int serial;
	char folder[64];
	int error = 0;

	for (int left = number(words[0]); !error && left; left--) {
		snprintf(folder, sizeof(folder), CGROUPS "/brief-%d", ++serial);
		error = join(folder) ?: words[1] ? use_an_mr() : cycle();
		error = error ?: join(CGROUPS) ?: words[1] ? 0 : reopen(NULL);
		error = error ?: rmdir(folder);
	}
	return error;
}

/* Leave the network namespace, and keep the QPs that were made in it. */
static int go_home(char **words)
{
	return setns(open("/proc/1/ns/net", O_RDONLY), CLONE_NEWNET) ? errno : 0;
}

/* Make what follows in a new network namespace, which lasts as long as we do. */
static int new_tenant(char **words)
{
	return unshare(CLONE_NEWNET) || open("/proc/self/ns/net", O_RDONLY) < 0 ? errno : 0;
}

/* Print the kernel's handle for the next object. The library hides some. */
static int next_handle(char **words)
{
	struct ibv_pd *probe = ibv_alloc_pd(context);

	if (!probe)
		return -errno;
	printf(" %u", probe->handle);
	return ibv_dealloc_pd(probe);
}

static const struct {
	const char *name;
	command_fn *run;
} commands[] = {
	{ "create", create_qps },
	{ "move", move_qp },
	{ "destroy", destroy_qp },
	{ "connect", connect_qps },
	{ "dial", dial },
	{ "fail-often", fail_often },
	{ "transfer", transfer },
	{ "churn", churn },
	{ "stop-churn", stop_churn },
	{ "time-cycles", time_cycles },
	{ "cycle-with", cycle_with },
	{ "devx-create", devx_create },
	{ "devx-move", devx_move },
	{ "devx-destroy", devx_destroy },
	{ "devx-set-of", devx_set_of },
	{ "devx-alloc-set", devx_alloc_set },
	{ "devx-fuzz", devx_fuzz },
	{ "register", register_region },
	{ "reregister", reregister_region },
	{ "deregister", deregister_region },
	{ "register-many", register_many },
	{ "prefetch", prefetch },
	{ "drop", drop },
	{ "touch", touch },
	{ "counters", create_counters },
	{ "destroy-counters", destroy_counters },
	{ "read-counters", read_counters },
	{ "flow", create_flow },
	{ "destroy-flow", destroy_flow },
	{ "raw-flow", create_raw_flow },
	{ "next-handle", next_handle },
	{ "go-home", go_home },
	{ "new-tenant", new_tenant },
	{ "new-job", new_job },
	{ "brief-jobs", brief_jobs },
	{ "reopen", reopen },
	{ "retries", set_retries },
	{}
};

unsigned long number(const char *word)
{
	return word ? strtoul(word, NULL, 0) : 0;
}

static int run(char *line)
{
	char *words[MAX_WORDS + 1] = {};

	for (int i = 0; i < MAX_WORDS; i++)
		words[i] = strtok(i ? NULL : line, "\n ");
	for (int i = 0; words[0] && commands[i].name; i++)
		if (!strcmp(words[0], commands[i].name))
			return commands[i].run(words + 1);
	return words[0] ? ENOENT : 0;
}

int main(int argc, char **argv)
{
	char line[256];

	if (argc != 2)
		errx(2, "usage: verbs-job DEVICE");
	device_name = argv[1];
	open_device();

	while (fgets(line, sizeof(line), stdin)) {
		int error = run(line);

		printf(" %s", error ? strerror(abs(error)) : "ok");
		putchar('\n');
		fflush(stdout);
	}
	return 0;
}
