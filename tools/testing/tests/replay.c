// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into the command, this stands in for the kernel. Netlink replies, /proc and
 * /run/netns are files below the current directory, and time passes only in sleeps.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <libmnl/libmnl.h>
#include <limits.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define NEXT(function)	((typeof(function) *)dlsym(RTLD_NEXT, #function))

static struct timespec monotonic = { 1000 };
static int samples, protocol;
static FILE *reply;

static const char *redirect(const char *path)
{
	return path + (!strncmp(path, "/proc", 5) || !strncmp(path, "/run/netns", 10));
}

FILE *fopen(const char *path, const char *mode)
{
	return NEXT(fopen)(redirect(path), mode);
}

DIR *opendir(const char *path)
{
	return NEXT(opendir)(redirect(path));
}

/* The file for a namespace holds its inode number. */
int stat(const char *path, struct stat *st)
{
	FILE *file = fopen(path, "r");
	int found;

	if (!file)
		return -1;
	st->st_dev = 4;
	found = fscanf(file, "%lu", &st->st_ino);
	fclose(file);
	return found == 1 ? 0 : -1;
}

struct mnl_socket *mnl_socket_open(int bus)
{
	protocol = bus;
	return NEXT(mnl_socket_open)(NETLINK_ROUTE);
}

/* Each sample begins by looking up the family. */
ssize_t mnl_socket_sendto(const struct mnl_socket *sock, const void *request, size_t size)
{
	const struct genlmsghdr *genl = mnl_nlmsg_get_payload(request);
	const struct nlmsghdr *nlh = request;
	char path[PATH_MAX] = "devices";

	if (protocol == NETLINK_GENERIC && nlh->nlmsg_type == GENL_ID_CTRL)
		sprintf(path, "family-%d", samples++);
	else if (protocol == NETLINK_GENERIC)
		sprintf(path, "dump-%d-%d", samples - 1, genl->cmd);
	reply = fopen(path, "r");
	return reply ? size : -1;
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *sock, void *buffer, size_t size)
{
	struct nlmsghdr *nlh = buffer;

	if (!fread(nlh, sizeof(*nlh), 1, reply) || nlh->nlmsg_len > size ||
	    !fread(nlh + 1, nlh->nlmsg_len - sizeof(*nlh), 1, reply))
		return -1;
	return nlh->nlmsg_len;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	*time = monotonic;
	return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *due, struct timespec *left)
{
	monotonic = *due;
	return 0;
}

time_t time(time_t *unused)
{
	return 1800000000 + monotonic.tv_sec;
}
