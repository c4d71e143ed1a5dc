// SPDX-License-Identifier: GPL-2.0
/*
 * Running queries away from their readers. Readers that need the same source
 * share one query, and none of them waits long for firmware that is silent.
 */
#include <linux/delay.h>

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

int rdmastat_queue_init(struct rdmastat_device *dev)
{
	struct rdmastat_queue *queue = &dev->queue;

	init_waitqueue_head(&queue->done);
	mutex_init(&queue->pace_lock);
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

/* On return no query is running. */
void rdmastat_queue_pause(struct rdmastat_device *dev)
{
	mutex_lock(&dev->lock);
	dev->queue.paused = true;
	mutex_unlock(&dev->lock);
	flush_workqueue(dev->queue.wq);
}

void rdmastat_queue_resume(struct rdmastat_device *dev)
{
	mutex_lock(&dev->lock);
	dev->queue.paused = false;
	mutex_unlock(&dev->lock);
}

/*
 * Wait, with dev->lock dropped, for some query to end. Returns true if the
 * caller should go through its sources again, which may have come and gone.
 */
bool rdmastat_queue_wait(struct rdmastat_device *dev,
			 struct rdmastat_demand *demand)
{
	ktime_t limit = ktime_add_ms(demand->asked, MAX_WAIT_MS);
	struct rdmastat_queue *queue = &dev->queue;
	unsigned long seen = queue->completed;
	ktime_t now = ktime_get();
	long left;

	lockdep_assert_held(&dev->lock);

	limit = min(limit, demand->wait_until);
	demand->wait_until = 0;
	if (limit <= now)
		return false;

	mutex_unlock(&dev->lock);
	left = wait_event_killable_timeout(queue->done,
					   READ_ONCE(queue->completed) != seen,
					   nsecs_to_jiffies(limit - now) + 1);
	mutex_lock(&dev->lock);
	return left > 0;
}

/* Make an idle source stale, and forget its failures. */
void rdmastat_source_reset(struct rdmastat_source *source)
{
	source->sampled = KTIME_MIN;
	source->retry_at = 0;
	source->failures = 0;
}

void rdmastat_source_init(struct rdmastat_source *source, work_func_t func)
{
	INIT_WORK(&source->work, func);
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

	if (!queue->busy++)
		queue->quiet_since = now;
	source->busy = true;
	source->requested = now;
	queue_work(queue->wq, &source->work);
	return true;
}

void rdmastat_source_demand(struct rdmastat_device *dev,
			    struct rdmastat_source *source,
			    struct rdmastat_demand *demand)
{
	ktime_t until;

	if (source->sampled >= demand->since || !rdmastat_source_kick(dev, source))
		return;

	until = clamp(ktime_add_ms(dev->queue.quiet_since, SILENCE_MS),
		      ktime_add_ms(source->requested, MIN_WAIT_MS),
		      ktime_add_ms(source->requested, MAX_WAIT_MS));
	demand->wait_until = max(demand->wait_until, until);
}

static unsigned int min_interval_ms(const struct rdmastat_device *dev)
{
	return dev->provider ? dev->provider->min_interval_ms : 0;
}

/*
 * A minimum interval delays the query. Answering from the last one instead
 * would show values older than the lifespan.
 */
ktime_t rdmastat_source_begin(struct rdmastat_device *dev)
{
	s64 early_us;

	if (min_interval_ms(dev)) {
		mutex_lock(&dev->queue.pace_lock);
		early_us = ktime_us_delta(dev->queue.next_query, ktime_get());
		if (early_us > 0)
			usleep_range(early_us, early_us + USEC_PER_MSEC);
	}
	return ktime_get();
}

static void note_failure(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 int err)
{
	unsigned int backoff = MIN_BACKOFF_MS << min(source->failures, 8U);

	if (!source->failures++)
		dev_warn_ratelimited(&dev->ibdev->dev,
				     "rdmastat: cannot read %s counters (%pe), showing the last values\n",
				     name, ERR_PTR(err));
	source->retry_at = ktime_add_ms(ktime_get(), min(backoff, MAX_BACKOFF_MS));
}

/* Called with dev->lock held, once the values have been stored. */
void rdmastat_source_end(struct rdmastat_device *dev,
			 struct rdmastat_source *source, const char *name,
			 ktime_t began, int err)
{
	struct rdmastat_queue *queue = &dev->queue;

	lockdep_assert_held(&dev->lock);

	if (err)
		note_failure(dev, source, name, err);
	else
		source->failures = 0;
	source->sampled = began;
	source->busy = false;

	queue->busy--;
	queue->quiet_since = ktime_get();
	if (min_interval_ms(dev)) {
		queue->next_query = ktime_add_ms(queue->quiet_since,
						 min_interval_ms(dev));
		mutex_unlock(&queue->pace_lock);
	}
	WRITE_ONCE(queue->completed, queue->completed + 1);
	wake_up_all(&queue->done);
}
