// SPDX-License-Identifier: GPL-2.0
/*
 * Running queries away from their readers. Readers that need the same source
 * share one query, and none of them waits long for firmware that is silent.
 */
#include <linux/delay.h>
#include <uapi/rdmastat.h>

#include "device.h"

/* Adapters serve about this many commands at once, and have 31 slots. */
#define QUERIES_IN_FLIGHT	4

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
#define COMPLAINTS_AN_HOUR	4

int rdmastat_queue_init(struct rdmastat_device *dev)
{
	struct rdmastat_queue *queue = &dev->queue;

	init_waitqueue_head(&queue->done);
	mutex_init(&queue->pace_lock);
	ratelimit_state_init(&queue->complaints, 3600 * HZ, COMPLAINTS_AN_HOUR);
	ratelimit_set_flags(&queue->complaints, RATELIMIT_MSG_ON_RELEASE);
	queue->paused = true;
	queue->wq = alloc_workqueue("rdmastat/%u", WQ_UNBOUND, QUERIES_IN_FLIGHT,
				    dev->ibdev->index);
	return queue->wq ? 0 : -ENOMEM;
}

void rdmastat_queue_destroy(struct rdmastat_device *dev)
{
	if (dev->queue.wq)
		destroy_workqueue(dev->queue.wq);
}

static void set_paused(struct rdmastat_device *dev, bool paused)
{
	mutex_lock(&dev->lock);
	dev->queue.paused = paused;
	mutex_unlock(&dev->lock);
}

/* On return no query is running. */
void rdmastat_queue_pause(struct rdmastat_device *dev)
{
	set_paused(dev, true);
	flush_workqueue(dev->queue.wq);
}

/* The same, unless firmware is slow. Either way no further query starts. */
bool rdmastat_queue_try_pause(struct rdmastat_device *dev)
{
	struct rdmastat_queue *queue = &dev->queue;

	set_paused(dev, true);
	if (!wait_event_timeout(queue->done, !READ_ONCE(queue->busy),
				msecs_to_jiffies(MIN_WAIT_MS)))
		return false;

	flush_workqueue(queue->wq);
	return true;
}

void rdmastat_queue_resume(struct rdmastat_device *dev)
{
	set_paused(dev, false);
}

/* Count a work item that may wait for firmware. */
void rdmastat_queue_hold(struct rdmastat_device *dev)
{
	struct rdmastat_queue *queue = &dev->queue;

	lockdep_assert_held(&dev->lock);

	if (!queue->busy)
		queue->quiet_since = ktime_get();
	WRITE_ONCE(queue->busy, queue->busy + 1);
}

void rdmastat_queue_release(struct rdmastat_device *dev)
{
	struct rdmastat_queue *queue = &dev->queue;

	lockdep_assert_held(&dev->lock);

	WRITE_ONCE(queue->busy, queue->busy - 1);
	if (queue->busy && queue->completed < queue->wake_at)
		return;

	queue->wake_at = U64_MAX;
	WRITE_ONCE(queue->wakeups, queue->wakeups + 1);
	wake_up_all(&queue->done);
}

/*
 * Wait, with dev->lock dropped, for as many queries to end as @demand needs.
 * Returns true if the caller should go through its sources again, which may have
 * come and gone.
 */
bool rdmastat_queue_wait(struct rdmastat_device *dev,
			 struct rdmastat_demand *demand)
{
	ktime_t limit = ktime_add_ms(demand->asked, MAX_WAIT_MS);
	struct rdmastat_queue *queue = &dev->queue;
	unsigned long wakeups = queue->wakeups;
	unsigned int pending = demand->pending;
	u64 completed = queue->completed;
	ktime_t now = ktime_get();
	long left;

	lockdep_assert_held(&dev->lock);

	limit = min(limit, demand->wait_until);
	demand->wait_until = 0;
	demand->pending = 0;
	if (limit <= now || demand->no_wait)
		return false;

	queue->wake_at = min(queue->wake_at, completed + pending);
	mutex_unlock(&dev->lock);
	left = wait_event_killable_timeout(queue->done,
					   READ_ONCE(queue->wakeups) != wakeups,
					   nsecs_to_jiffies(limit - now) + 1);
	mutex_lock(&dev->lock);
	return left > 0 || (!left && queue->completed != completed);
}

static void forget_failures(struct rdmastat_source *source)
{
	if (source->failures)
		source->effort->failing--;
	source->failures = 0;
	source->retry_at = 0;
}

/* Make an idle source stale, and forget its past. Do so before freeing one, too. */
void rdmastat_source_reset(struct rdmastat_source *source)
{
	source->sampled = KTIME_MIN;
	source->succeeded = KTIME_MIN;
	forget_failures(source);
}

/* @source must be zeroed. */
void rdmastat_source_init(struct rdmastat_source *source, work_func_t func,
			  struct rdmastat_effort *effort)
{
	INIT_WORK(&source->work, func);
	source->effort = effort;
	rdmastat_source_reset(source);
}

/* Start a query if one may be. Returns whether one is under way. */
bool rdmastat_source_kick(struct rdmastat_device *dev,
			  struct rdmastat_source *source)
{
	struct rdmastat_queue *queue = &dev->queue;
	ktime_t now;

	lockdep_assert_held(&dev->lock);

	if (source->busy)
		return true;

	now = ktime_get();
	if (queue->paused || now < source->retry_at)
		return false;

	rdmastat_queue_hold(dev);
	source->busy = true;
	source->requested = now;
	queue_work(queue->wq, &source->work);
	return true;
}

/* When readers stop waiting for a busy source. */
static ktime_t patience(const struct rdmastat_queue *queue, const struct rdmastat_source *source)
{
	return clamp(ktime_add_ms(queue->quiet_since, SILENCE_MS),
		     ktime_add_ms(source->requested, MIN_WAIT_MS),
		     ktime_add_ms(source->requested, MAX_WAIT_MS));
}

/* Call this once for each source, and then rdmastat_queue_wait(). */
void rdmastat_source_demand(struct rdmastat_device *dev,
			    struct rdmastat_source *source,
			    struct rdmastat_demand *demand)
{
	ktime_t until;

	if (source->sampled >= demand->since || !rdmastat_source_kick(dev, source))
		return;

	until = patience(&dev->queue, source);
	demand->wait_until = max(demand->wait_until, until);
	demand->pending += until > demand->asked;
}

/*
 * A minimum interval delays the query. Answering from the last one instead
 * would show values older than the lifespan.
 */
ktime_t rdmastat_source_begin(struct rdmastat_device *dev, struct rdmastat_source *source)
{
	s64 early_us;

	if (dev->queue.min_interval_ms) {
		mutex_lock(&dev->queue.pace_lock);
		early_us = ktime_us_delta(dev->queue.next_query, ktime_get());
		if (early_us > 0)
			usleep_range(early_us, early_us + USEC_PER_MSEC);
	}
	atomic64_inc(&source->effort->sent);
	return ktime_get();
}

static void note_failure(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 int err)
{
	unsigned int backoff = MIN_BACKOFF_MS << min(source->failures, 8U);

	if (!source->failures++ && !source->effort->failing++ &&
	    __ratelimit(&dev->queue.complaints))
		dev_warn(&dev->ibdev->dev,
			 "rdmastat: cannot read %s counters (%pe), see \"rdmastat status\"\n",
			 name, ERR_PTR(err));
	source->effort->failed++;
	dev->queue.timeouts += err == -ETIMEDOUT;
	source->error = err;
	source->retry_at = ktime_add_ms(ktime_get(), min(backoff, MAX_BACKOFF_MS));
}

/* Called with dev->lock held, once the values have been stored. */
void rdmastat_source_end(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 ktime_t began, int err)
{
	struct rdmastat_queue *queue = &dev->queue;

	lockdep_assert_held(&dev->lock);

	if (err) {
		note_failure(dev, source, name, err);
	} else {
		if (source->failures)
			queue->timeouts = 0;
		forget_failures(source);
		source->succeeded = began;
	}
	source->sampled = began;
	source->busy = false;

	queue->completed++;
	queue->quiet_since = ktime_get();
	if (queue->min_interval_ms) {
		queue->next_query = ktime_add_ms(queue->quiet_since, queue->min_interval_ms);
		mutex_unlock(&queue->pace_lock);
	}
	rdmastat_queue_release(dev);
}

/* Take @source into @health. Called with dev->lock held. */
void rdmastat_source_assess(const struct rdmastat_device *dev, const struct rdmastat_source *source,
			    struct rdmastat_health *health)
{
	u32 state = source->failures ? RDMASTAT_STATE_FAILING : RDMASTAT_STATE_OK;

	/* Only silent firmware keeps the queue paused for readers to see. */
	if (dev->queue.paused ||
	    (source->busy && ktime_get() >= min(patience(&dev->queue, source),
						ktime_add_ms(source->requested, SILENCE_MS))))
		state = RDMASTAT_STATE_SILENT;
	if (source->failures)
		health->error = source->error;
	if (state != RDMASTAT_STATE_OK || source->succeeded != KTIME_MIN)
		health->oldest = min(health->oldest, source->succeeded);
	health->state = max(health->state, state);
}
