// SPDX-License-Identifier: GPL-2.0
/*
 * stopwatch COUNT PAUSE_US netlink PROTOCOL REQUEST
 * stopwatch COUNT PAUSE_US files DIRECTORY
 *
 * Print the nanoseconds that each of COUNT reads takes. With 0, read for ever and
 * print nothing. REQUEST is in hex.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "hex.h"

static uint32_t request[256], reply[1024];
static int sock;
static DIR *directory;

static void ask(void)
{
	if (send(sock, request, request[0], 0) < 0)
		err(1, "cannot send");

	for (;;) {
		int size = recv(sock, reply, sizeof(reply), 0);

		if (size < 0)
			err(1, "cannot receive");
		for (struct nlmsghdr *nlh = (void *)reply; NLMSG_OK(nlh, size);
		     nlh = NLMSG_NEXT(nlh, size)) {
			if (nlh->nlmsg_type != NLMSG_ERROR && nlh->nlmsg_type != NLMSG_DONE)
				continue;
			if (*(int *)NLMSG_DATA(nlh))
				errx(1, "refused: %s", strerror(-*(int *)NLMSG_DATA(nlh)));
			return;
		}
	}
}

static void walk(void)
{
	struct dirent *file;

	rewinddir(directory);
	while ((file = readdir(directory))) {
		int fd;

		if (file->d_name[0] == '.')
			continue;
		fd = openat(dirfd(directory), file->d_name, O_RDONLY);
		if (read(fd, reply, sizeof(reply)) <= 0)
			err(1, "cannot read %s", file->d_name);
		close(fd);
	}
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	void (*work)(void) = argc == 6 ? ask : walk;
	int count, pause;

	if (argc != 5 && argc != 6)
		errx(2, "usage: stopwatch COUNT PAUSE_US netlink PROTOCOL HEX | files DIRECTORY");
	count = atoi(argv[1]);
	pause = atoi(argv[2]);

	if (work == ask) {
		sock = socket(AF_NETLINK, SOCK_RAW, atoi(argv[4]));
		from_hex(request, sizeof(request), argv[5]);
	} else {
		directory = opendir(argv[4]);
		if (!directory)
			err(1, "cannot open %s", argv[4]);
	}

	for (int i = 0; !count || i < count; i += !!count) {
		long long start;

		if (pause)
			usleep(pause);
		start = now();
		work();
		if (count)
			printf("%lld\n", now() - start);
	}
	return 0;
}
