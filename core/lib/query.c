// SPDX-License-Identifier: GPL-2.0
/*
 * Running queries away from their readers. Readers that need the same query
 * share one run, and none of them waits long for firmware that is silent.
 */
#include <linux/delay.h>
#include <linux/device.h>
#include <uapi/rdmastat.h>

#include "query.h"

/*
 * A reader waits MAX_WAIT_MS while queries are ending, and gives up sooner when
 * none has for SILENCE_MS. A new query still gets MIN_WAIT_MS, since firmware
 * may be stuck on one command and answer the others.
 */
#define MAX_WAIT_MS		1800
#define SILENCE_MS		1000
#define MIN_WAIT_MS		200

#define MIN_BACKOFF_MS		100U
#define MAX_BACKOFF_MS		10000U

/* "rdmastat status" has the rest. */
#define WARNINGS_AN_HOUR	4

static void wake_readers(struct rdmastat_scheduler *scheduler)
{
	scheduler->wake_at = U64_MAX;
	WRITE_ONCE(scheduler->wakeups, scheduler->wakeups + 1);
	wake_up_all(&scheduler->done);
}

static void run_queries(struct work_struct *work)
{
	struct rdmastat_worker *worker = container_of(work, struct rdmastat_worker, work);
	struct rdmastat_scheduler *scheduler = worker->scheduler;
	struct rdmastat_query *query;

	mutex_lock(scheduler->lock);
	while (!list_empty(&scheduler->waiting)) {
		query = list_first_entry(&scheduler->waiting, struct rdmastat_query, node);
		list_del(&query->node);
		mutex_unlock(scheduler->lock);
		query->run(query);
		cond_resched();
		mutex_lock(scheduler->lock);
	}
	clear_bit(worker - scheduler->workers, &scheduler->active);
	if (!scheduler->active)
		wake_readers(scheduler);
	mutex_unlock(scheduler->lock);
}

/* It starts paused. */
int rdmastat_scheduler_init(struct rdmastat_scheduler *scheduler, struct mutex *lock,
			    struct device *log, u32 index)
{
	unsigned int i;

	scheduler->lock = lock;
	scheduler->log = log;
	ratelimit_state_init(&scheduler->ratelimit, 3600 * HZ, WARNINGS_AN_HOUR);
	ratelimit_set_flags(&scheduler->ratelimit, RATELIMIT_MSG_ON_RELEASE);
	for (i = 0; i < ARRAY_SIZE(scheduler->workers); i++) {
		INIT_WORK(&scheduler->workers[i].work, run_queries);
		scheduler->workers[i].scheduler = scheduler;
	}
	INIT_LIST_HEAD(&scheduler->waiting);
	init_waitqueue_head(&scheduler->done);
	scheduler->paused = true;
	scheduler->wq = alloc_workqueue("rdmastat/%u", WQ_UNBOUND, 0, index);
	return scheduler->wq ? 0 : -ENOMEM;
}

void rdmastat_scheduler_destroy(struct rdmastat_scheduler *scheduler)
{
	destroy_workqueue(scheduler->wq);
}

static void set_paused(struct rdmastat_scheduler *scheduler, bool paused)
{
	mutex_lock(scheduler->lock);
	scheduler->paused = paused;
	mutex_unlock(scheduler->lock);
}

/* On return no query is waiting or running. */
void rdmastat_scheduler_pause(struct rdmastat_scheduler *scheduler)
{
	set_paused(scheduler, true);
	flush_workqueue(scheduler->wq);
}

/* The same, unless firmware is slow. Either way no further query starts. */
bool rdmastat_scheduler_try_pause(struct rdmastat_scheduler *scheduler)
{
	set_paused(scheduler, true);
	if (!wait_event_timeout(scheduler->done, !READ_ONCE(scheduler->active),
				msecs_to_jiffies(MIN_WAIT_MS)))
		return false;

	flush_workqueue(scheduler->wq);
	return true;
}

void rdmastat_scheduler_resume(struct rdmastat_scheduler *scheduler)
{
	set_paused(scheduler, false);
}

static void forget_failures(struct rdmastat_query *query)
{
	if (query->failures)
		query->stats->failing--;
	query->failures = 0;
	query->retry_at = 0;
}

/* Make an idle query stale, and forget its past. Do so before freeing one, too. */
void rdmastat_query_reset(struct rdmastat_query *query)
{
	query->started_at = KTIME_MIN;
	query->succeeded_at = KTIME_MIN;
	forget_failures(query);
}

void rdmastat_query_init(struct rdmastat_query *query, struct rdmastat_scheduler *scheduler,
			 void (*run)(struct rdmastat_query *query),
			 struct rdmastat_query_stats *stats)
{
	*query = (struct rdmastat_query){ .scheduler = scheduler, .run = run, .stats = stats };
	rdmastat_query_reset(query);
}

/* Start a run if one may be. Returns whether one is under way. */
bool rdmastat_query_start(struct rdmastat_query *query)
{
	struct rdmastat_scheduler *scheduler = query->scheduler;
	unsigned int idle = ffz(scheduler->active);
	ktime_t now;

	lockdep_assert_held(scheduler->lock);

	if (query->busy)
		return true;

	now = ktime_get();
	if (scheduler->paused || now < query->retry_at)
		return false;

	if (!scheduler->active)
		scheduler->quiet_since = now;
	query->busy = true;
	query->requested_at = now;
	list_add_tail(&query->node, &scheduler->waiting);
	if (idle < (scheduler->min_interval_ms ? 1 : RDMASTAT_QUERIES_IN_FLIGHT)) {
		set_bit(idle, &scheduler->active);
		queue_work(scheduler->wq, &scheduler->workers[idle].work);
	}
	return true;
}

/*
 * A minimum interval delays the query. Answering from the last one instead
 * would show values older than the lifespan.
 */
ktime_t rdmastat_query_begin(struct rdmastat_query *query)
{
	const struct rdmastat_scheduler *scheduler = query->scheduler;
	s64 early_us;

	if (scheduler->min_interval_ms) {
		early_us = ktime_us_delta(scheduler->next_query, ktime_get());
		if (early_us > 0)
			usleep_range(early_us, early_us + USEC_PER_MSEC);
	}
	atomic64_inc(&query->stats->sent);
	return ktime_get();
}

static void note_failure(struct rdmastat_query *query, const char *name, int err)
{
	unsigned int backoff = MIN_BACKOFF_MS << min(query->failures, 8U);
	struct rdmastat_scheduler *scheduler = query->scheduler;

	if (!query->failures++ && !query->stats->failing++ && __ratelimit(&scheduler->ratelimit))
		dev_warn(scheduler->log,
			 "rdmastat: cannot read %s counters (%pe), see \"rdmastat status\"\n",
			 name, ERR_PTR(err));
	query->stats->failed++;
	scheduler->timeouts += err == -ETIMEDOUT;
	query->error = err;
	query->retry_at = ktime_add_ms(ktime_get(), min(backoff, MAX_BACKOFF_MS));
}

/* The values have been stored. */
void rdmastat_query_end(struct rdmastat_query *query, const char *name, ktime_t began, int err)
{
	struct rdmastat_scheduler *scheduler = query->scheduler;

	lockdep_assert_held(scheduler->lock);

	if (err) {
		note_failure(query, name, err);
	} else {
		if (query->failures)
			scheduler->timeouts = 0;
		forget_failures(query);
		query->succeeded_at = began;
	}
	query->started_at = began;
	query->busy = false;

	scheduler->quiet_since = ktime_get();
	scheduler->next_query = ktime_add_ms(scheduler->quiet_since, scheduler->min_interval_ms);
	if (++scheduler->completed >= scheduler->wake_at)
		wake_readers(scheduler);
}

/* When readers stop waiting for a busy query. */
static ktime_t deadline(const struct rdmastat_query *query)
{
	return clamp(ktime_add_ms(query->scheduler->quiet_since, SILENCE_MS),
		     ktime_add_ms(query->requested_at, MIN_WAIT_MS),
		     ktime_add_ms(query->requested_at, MAX_WAIT_MS));
}

/* Take @query into @health. */
void rdmastat_query_assess(const struct rdmastat_query *query, struct rdmastat_health *health)
{
	ktime_t late_at = min(deadline(query), ktime_add_ms(query->requested_at, SILENCE_MS));
	u32 state = query->failures ? RDMASTAT_STATE_FAILING : RDMASTAT_STATE_OK;

	lockdep_assert_held(query->scheduler->lock);

	/* Only silent firmware keeps the scheduler paused for readers to see. */
	if (query->scheduler->paused || (query->busy && ktime_get() >= late_at))
		state = RDMASTAT_STATE_SILENT;
	if (query->failures)
		health->error = query->error;
	if (state != RDMASTAT_STATE_OK || query->succeeded_at != KTIME_MIN)
		health->oldest = min(health->oldest, query->succeeded_at);
	health->state = max(health->state, state);
}

/* Call this once for each query, and then wait. */
void rdmastat_refresh_add(struct rdmastat_refresh *refresh, struct rdmastat_query *query)
{
	ktime_t until;

	if (query->started_at >= refresh->since || !rdmastat_query_start(query))
		return;

	until = deadline(query);
	refresh->deadline = max(refresh->deadline, until);
	refresh->pending += until > refresh->asked_at;
}

/*
 * Wait for as many queries to end as @refresh needs. Returns true if the caller
 * should add its queries again, which may have come and gone.
 */
bool rdmastat_refresh_wait_unlocks(struct rdmastat_refresh *refresh,
				   struct rdmastat_scheduler *scheduler)
{
	ktime_t limit = min(ktime_add_ms(refresh->asked_at, MAX_WAIT_MS), refresh->deadline);
	unsigned long wakeups = scheduler->wakeups;
	unsigned int pending = refresh->pending;
	u64 completed = scheduler->completed;
	ktime_t now = ktime_get();
	long left;

	lockdep_assert_held(scheduler->lock);

	refresh->deadline = 0;
	refresh->pending = 0;
	if (limit <= now || refresh->no_wait)
		return false;

	scheduler->wake_at = min(scheduler->wake_at, completed + pending);
	mutex_unlock(scheduler->lock);
	left = wait_event_killable_timeout(scheduler->done,
					   READ_ONCE(scheduler->wakeups) != wakeups,
					   nsecs_to_jiffies(limit - now) + 1);
	mutex_lock(scheduler->lock);
	return left > 0 || (!left && scheduler->completed != completed);
}

/* Wait for any query to end, though the caller be killed. Returns false if @limit has passed. */
bool rdmastat_scheduler_wait_unlocks(struct rdmastat_scheduler *scheduler, ktime_t limit)
{
	unsigned long wakeups = scheduler->wakeups;
	ktime_t now = ktime_get();

	lockdep_assert_held(scheduler->lock);

	if (limit <= now)
		return false;

	scheduler->wake_at = min(scheduler->wake_at, scheduler->completed + 1);
	mutex_unlock(scheduler->lock);
	wait_event_timeout(scheduler->done, READ_ONCE(scheduler->wakeups) != wakeups,
			   nsecs_to_jiffies(limit - now) + 1);
	mutex_lock(scheduler->lock);
	return true;
}
