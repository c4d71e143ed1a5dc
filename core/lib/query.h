/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_QUERY_H
#define _RDMASTAT_LIB_QUERY_H

#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/ratelimit_types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

/* Adapters serve about this many commands at once, and have 31 slots. */
#define RDMASTAT_QUERIES_IN_FLIGHT	4

struct rdmastat_worker {
	struct work_struct work;
	struct rdmastat_scheduler *scheduler;
};

/**
 * struct rdmastat_scheduler - runs the queries of one device
 * @lock: Its user's. It protects the scheduler and its queries too.
 * @log: The device that failures are logged for.
 * @ratelimit: Limits that.
 * @wq: Runs @workers. Its own limit would count for each NUMA node.
 * @workers: Each runs one query at a time.
 * @active: Which of @workers are queued or running.
 * @waiting: The queries that no worker has taken yet.
 * @done: Woken when @completed reaches @wake_at, and when none is left.
 * @completed: How many queries have ended.
 * @wake_at: The least that some reader needs.
 * @wakeups: How often @done has been woken.
 * @quiet_since: When a query last ended, or the scheduler stopped being idle.
 * @timeouts: How many have timed out since a failing query last recovered.
 * @paused: No query may start.
 * @on_demand: The last provider wanted no polling.
 * @min_interval_ms: The last provider's. It changes only while @paused.
 * @next_query: The end of that interval.
 */
struct rdmastat_scheduler {
	struct mutex *lock; /* see above */
	struct device *log;
	struct ratelimit_state ratelimit;

	struct workqueue_struct *wq;
	struct rdmastat_worker workers[RDMASTAT_QUERIES_IN_FLIGHT];
	unsigned long active;
	struct list_head waiting;

	wait_queue_head_t done;
	u64 completed;
	u64 wake_at;
	unsigned long wakeups;
	ktime_t quiet_since;
	unsigned int timeouts;

	bool paused;
	bool on_demand;
	unsigned int min_interval_ms;
	ktime_t next_query;
};

/**
 * struct rdmastat_query_stats - the record of all queries of one kind
 * @sent: How many have begun.
 * @failed: How many have failed.
 * @failing: How many have had no success since their last failure.
 */
struct rdmastat_query_stats {
	atomic64_t sent;
	u64 failed;
	unsigned int failing;
};

/**
 * struct rdmastat_query - one query that can be repeated
 * @scheduler: Its device's.
 * @run: Asks, between rdmastat_query_begin() and rdmastat_query_end(). It is
 *	called with no lock held, and may free the query.
 * @stats: Where it is counted.
 * @node: In the scheduler's waiting list.
 * @requested_at: When it joined that.
 * @started_at: When the last finished run began, whether it failed or not.
 * @succeeded_at: When the last good one began, or KTIME_MIN.
 * @retry_at: After a failure, the earliest time for another run.
 * @failures: How many runs in a row have failed.
 * @error: Why the last did.
 * @busy: It is waiting or running.
 */
struct rdmastat_query {
	struct rdmastat_scheduler *scheduler;
	void (*run)(struct rdmastat_query *query);
	struct rdmastat_query_stats *stats;
	struct list_head node;
	ktime_t requested_at;
	ktime_t started_at;
	ktime_t succeeded_at;
	ktime_t retry_at;
	unsigned int failures;
	s16 error;
	bool busy;
};

/**
 * struct rdmastat_refresh - what one reader needs of some queries
 * @asked_at: When the reader arrived.
 * @since: A query must have begun by then.
 * @no_wait: Only start the queries.
 * @deadline: For how long it is worth waiting for those that have not.
 * @pending: How many those are, at least.
 */
struct rdmastat_refresh {
	ktime_t asked_at;
	ktime_t since;
	bool no_wait;
	ktime_t deadline;
	unsigned int pending;
};

/**
 * struct rdmastat_health - the worst of some queries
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

int rdmastat_scheduler_init(struct rdmastat_scheduler *scheduler, struct mutex *lock,
			    struct device *log, u32 index);
void rdmastat_scheduler_destroy(struct rdmastat_scheduler *scheduler);
void rdmastat_scheduler_pause(struct rdmastat_scheduler *scheduler);
bool rdmastat_scheduler_try_pause(struct rdmastat_scheduler *scheduler);
void rdmastat_scheduler_resume(struct rdmastat_scheduler *scheduler);

void rdmastat_query_init(struct rdmastat_query *query, struct rdmastat_scheduler *scheduler,
			 void (*run)(struct rdmastat_query *query),
			 struct rdmastat_query_stats *stats);
ktime_t rdmastat_query_begin(struct rdmastat_query *query);

/* These are called with the scheduler's lock held. */
void rdmastat_query_reset(struct rdmastat_query *query);
bool rdmastat_query_start(struct rdmastat_query *query);
void rdmastat_query_end(struct rdmastat_query *query, const char *name, ktime_t began, int err);
void rdmastat_query_assess(const struct rdmastat_query *query, struct rdmastat_health *health);
void rdmastat_refresh_add(struct rdmastat_refresh *refresh, struct rdmastat_query *query);
bool rdmastat_scheduler_wait_unlocks(struct rdmastat_scheduler *scheduler, ktime_t limit);
bool rdmastat_refresh_wait_unlocks(struct rdmastat_refresh *refresh,
				   struct rdmastat_scheduler *scheduler);

/* What is new is known to be zero, but only until we ask and get no answer. */
static inline bool rdmastat_query_never_answered(const struct rdmastat_query *query)
{
	return query->succeeded_at == KTIME_MIN && (query->busy || query->failures);
}

#endif
