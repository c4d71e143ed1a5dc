/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SOURCE_H
#define _RDMASTAT_SOURCE_H

#include <linux/ktime.h>
#include <linux/ratelimit_types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct rdmastat_device;

/**
 * struct rdmastat_effort - the queries of all sources of one kind
 * @sent: How many have begun.
 * @failed: How many have failed.
 * @failing: How many sources have had no success since their last failure.
 */
struct rdmastat_effort {
	atomic64_t sent;
	u64 failed;
	unsigned int failing;
};

/**
 * struct rdmastat_source - one query that can be repeated
 * @work: Runs it, between rdmastat_source_begin() and rdmastat_source_end().
 * @effort: Where its queries are counted.
 * @requested: When @work was queued.
 * @sampled: When the last finished query began, whether it failed or not.
 * @succeeded: When the last good one began, or KTIME_MIN.
 * @retry_at: After a failure, the earliest time for another query.
 * @failures: How many queries in a row have failed.
 * @error: Why the last did.
 * @busy: @work is queued or running.
 */
struct rdmastat_source {
	struct work_struct work;
	struct rdmastat_effort *effort;
	ktime_t requested;
	ktime_t sampled;
	ktime_t succeeded;
	ktime_t retry_at;
	unsigned int failures;
	s16 error;
	bool busy;
};

/**
 * struct rdmastat_queue - the queries of one device
 * @wq: Runs them.
 * @done: Woken when @completed reaches @wake_at, and when none is left.
 * @completed: How many have ended.
 * @wake_at: The least that some waiter needs.
 * @wakeups: How often @done has been woken.
 * @busy: How many work items are queued or running.
 * @quiet_since: When one last ended, or the queue stopped being idle.
 * @timeouts: How many have timed out since a failing source last recovered.
 * @paused: No query may be queued.
 * @min_interval_ms: The last provider's. It changes only while @paused.
 * @pace_lock: Held across a query, if there is such an interval.
 * @next_query: The end of that interval.
 * @complaints: Limits what failures log.
 */
struct rdmastat_queue {
	struct workqueue_struct *wq;
	wait_queue_head_t done;
	u64 completed;
	u64 wake_at;
	unsigned long wakeups;
	unsigned int busy;
	ktime_t quiet_since;
	unsigned int timeouts;
	bool paused;
	unsigned int min_interval_ms;
	struct mutex pace_lock; /* protects next_query */
	ktime_t next_query;
	struct ratelimit_state complaints;
};

/**
 * struct rdmastat_demand - what one reader needs of its sources
 * @asked: When the reader arrived.
 * @since: A query must have begun by then.
 * @wait_until: For how long it is worth waiting for those that have not.
 * @pending: How many those are, at least.
 * @no_wait: Only start the queries.
 */
struct rdmastat_demand {
	ktime_t asked;
	ktime_t since;
	ktime_t wait_until;
	unsigned int pending;
	bool no_wait;
};

/**
 * struct rdmastat_health - the worst of some sources
 * @state: An RDMASTAT_STATE_* value.
 * @error: Why one of them fails.
 * @oldest: The age of their values: KTIME_MIN if one has none, and KTIME_MAX if
 *	none has been asked for.
 */
struct rdmastat_health {
	u32 state;
	int error;
	ktime_t oldest;
};

int rdmastat_queue_init(struct rdmastat_device *dev);
void rdmastat_queue_destroy(struct rdmastat_device *dev);
void rdmastat_queue_pause(struct rdmastat_device *dev);
bool rdmastat_queue_try_pause(struct rdmastat_device *dev);
void rdmastat_queue_resume(struct rdmastat_device *dev);
void rdmastat_queue_hold(struct rdmastat_device *dev);
void rdmastat_queue_release(struct rdmastat_device *dev);
bool rdmastat_queue_wait(struct rdmastat_device *dev,
			 struct rdmastat_demand *demand);

void rdmastat_source_init(struct rdmastat_source *source, work_func_t func,
			  struct rdmastat_effort *effort);
void rdmastat_source_reset(struct rdmastat_source *source);
bool rdmastat_source_kick(struct rdmastat_device *dev,
			  struct rdmastat_source *source);
void rdmastat_source_demand(struct rdmastat_device *dev,
			    struct rdmastat_source *source,
			    struct rdmastat_demand *demand);
ktime_t rdmastat_source_begin(struct rdmastat_device *dev, struct rdmastat_source *source);
void rdmastat_source_end(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 ktime_t began, int err);
void rdmastat_source_assess(const struct rdmastat_device *dev, const struct rdmastat_source *source,
			    struct rdmastat_health *health);

#endif
