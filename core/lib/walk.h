/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_WALK_H
#define _RDMASTAT_LIB_WALK_H

#include <linux/bitmap.h>
#include <linux/ktime.h>

/* More files than this only share a bit, and then cost another refresh. */
#define RDMASTAT_WALK_FILES	512

/**
 * struct rdmastat_walk - one process that is going through a port's files
 * @tgid: The process.
 * @as_of: When the lifespan is counted back from, for all of them.
 * @left_at: When its last read ended.
 * @seen: The files that it has read.
 */
struct rdmastat_walk {
	pid_t tgid;
	ktime_t as_of;
	ktime_t left_at;
	DECLARE_BITMAP(seen, RDMASTAT_WALK_FILES);
};

/**
 * struct rdmastat_walks - the readers of one port's files, who come one at a time
 * @refreshed_at: When the last read that waited for queries ended.
 * @took: How long that was.
 * @queued: Each read since has left another waiting for its turn.
 * @recent: The latest walks.
 */
struct rdmastat_walks {
	ktime_t refreshed_at;
	ktime_t took;
	bool queued;
	struct rdmastat_walk recent[4];
};

struct rdmastat_walk *rdmastat_walk_enter(struct rdmastat_walks *walks, unsigned int file,
					  ktime_t now, ktime_t lifespan);
void rdmastat_walk_leave(struct rdmastat_walks *walks, struct rdmastat_walk *walk,
			 ktime_t entered_at, bool waited, bool queued);

#endif
