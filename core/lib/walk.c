// SPDX-License-Identifier: GPL-2.0
/*
 * Which reads of sysfs files are really one read. Each file is asked for alone, and
 * a refresh can take longer than the lifespan. By the clock alone, every file and
 * every reader who queued for its turn would start another.
 */
#include <linux/sched.h>

#include "walk.h"

/* With a long lifespan, a process that waits between two files is not walking. */
#define MAX_PAUSE	(20 * NSEC_PER_MSEC)

static struct rdmastat_walk *own_or_oldest(struct rdmastat_walks *walks)
{
	struct rdmastat_walk *walk, *oldest = walks->recent;

	for (walk = walks->recent; walk < walks->recent + ARRAY_SIZE(walks->recent); walk++) {
		if (walk->tgid == current->tgid)
			return walk;
		if (walk->left_at < oldest->left_at)
			oldest = walk;
	}
	return oldest;
}

static ktime_t start_of_walk(const struct rdmastat_walks *walks, ktime_t now, ktime_t lifespan)
{
	ktime_t age = now - walks->refreshed_at;

	if (!lifespan)
		return now;
	/* Readers can queue without end, so they share it only for as long as it took. */
	if (walks->queued && age < walks->took)
		return walks->refreshed_at - walks->took;
	/* As in ib_core, a lifespan begins when the refresh has ended. */
	return age <= lifespan ? now - walks->took : now;
}

/* The current task reads @file. */
struct rdmastat_walk *rdmastat_walk_enter(struct rdmastat_walks *walks, unsigned int file,
					  ktime_t now, ktime_t lifespan)
{
	struct rdmastat_walk *walk = own_or_oldest(walks);

	file %= RDMASTAT_WALK_FILES;
	if (walk->tgid != current->tgid || test_bit(file, walk->seen) ||
	    now - walk->left_at >= min_t(ktime_t, lifespan, MAX_PAUSE))
		*walk = (struct rdmastat_walk){
			.tgid = current->tgid,
			.as_of = start_of_walk(walks, now, lifespan),
		};
	__set_bit(file, walk->seen);
	return walk;
}

/* @waited: the read has, for queries. @queued: another is waiting for its turn. */
void rdmastat_walk_leave(struct rdmastat_walks *walks, struct rdmastat_walk *walk,
			 ktime_t entered_at, bool waited, bool queued)
{
	walk->left_at = ktime_get();
	if (waited) {
		walks->refreshed_at = walk->left_at;
		walks->took = walk->left_at - entered_at;
	}
	walks->queued = queued && (waited || walks->queued);
}
