/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SOURCE_H
#define _RDMASTAT_SOURCE_H

#include <linux/ktime.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct rdmastat_device;

/**
 * struct rdmastat_source - one query that can be repeated
 * @work: Runs it, between rdmastat_source_begin() and rdmastat_source_end().
 * @requested: When @work was queued.
 * @sampled: When the last finished query began, whether it failed or not.
 * @retry_at: After a failure, the earliest time for another query.
 * @failures: How many queries in a row have failed.
 * @busy: @work is queued or running.
 */
struct rdmastat_source {
	struct work_struct work;
	ktime_t requested;
	ktime_t sampled;
	ktime_t retry_at;
	unsigned int failures;
	bool busy;
};

/**
 * struct rdmastat_queue - the queries of one device
 * @wq: Runs them.
 * @done: Woken when one ends.
 * @completed: How many have ended.
 * @busy: How many sources are busy.
 * @quiet_since: When one last ended, or the queue stopped being idle.
 * @paused: No query may be queued.
 * @pace_lock: Held across a query, if the provider has a minimum interval.
 * @next_query: The end of that interval.
 */
struct rdmastat_queue {
	struct workqueue_struct *wq;
	wait_queue_head_t done;
	unsigned long completed;
	unsigned int busy;
	ktime_t quiet_since;
	bool paused;
	struct mutex pace_lock; /* protects next_query */
	ktime_t next_query;
};

/**
 * struct rdmastat_demand - what one reader needs of its sources
 * @asked: When the reader arrived.
 * @since: A query must have begun by then.
 * @wait_until: For how long it is worth waiting for those that have not.
 */
struct rdmastat_demand {
	ktime_t asked;
	ktime_t since;
	ktime_t wait_until;
};

int rdmastat_queue_init(struct rdmastat_device *dev);
void rdmastat_queue_destroy(struct rdmastat_device *dev);
void rdmastat_queue_pause(struct rdmastat_device *dev);
void rdmastat_queue_resume(struct rdmastat_device *dev);
bool rdmastat_queue_wait(struct rdmastat_device *dev,
			 struct rdmastat_demand *demand);

void rdmastat_source_init(struct rdmastat_source *source, work_func_t func);
void rdmastat_source_reset(struct rdmastat_source *source);
bool rdmastat_source_kick(struct rdmastat_device *dev,
			  struct rdmastat_source *source);
void rdmastat_source_demand(struct rdmastat_device *dev,
			    struct rdmastat_source *source,
			    struct rdmastat_demand *demand);
ktime_t rdmastat_source_begin(struct rdmastat_device *dev);
void rdmastat_source_end(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 ktime_t began, int err);

#endif
