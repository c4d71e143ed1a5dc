// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <time.h>

#include "util/clock.h"

double clock_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Keep the beat, unless a sample was so slow that the next would follow at once. */
void schedule_advance(struct schedule *schedule)
{
	schedule->due += schedule->interval;
	if (schedule->due < clock_now() + schedule->interval / 4)
		schedule->due = clock_now() + schedule->interval;
}

/* How far back so many samples can be, even if one was very late. */
double schedule_reach(const struct schedule *schedule, int samples)
{
	return samples * schedule->interval + 60;
}

void schedule_sleep(const struct schedule *schedule)
{
	struct timespec due = { schedule->due, (schedule->due - (time_t)schedule->due) * 1e9 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
		;
}
