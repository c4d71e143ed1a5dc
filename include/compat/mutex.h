/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in who holds a mutex, which the kernel tells no module. */
#ifndef _RDMASTAT_COMPAT_MUTEX_H
#define _RDMASTAT_COMPAT_MUTEX_H

#include <linux/mutex.h>
#include <linux/sched.h>

/* Either kind keeps flags in the low bits of its owner. */
#define COMPAT_MUTEX_FLAGS	7UL

/* Stable only if it is the current task. */
static inline struct task_struct *compat_mutex_owner(struct mutex *lock)
{
#ifdef CONFIG_PREEMPT_RT
	unsigned long owner = (unsigned long)READ_ONCE(lock->rtmutex.owner);
#else
	unsigned long owner = atomic_long_read(&lock->owner);
#endif

	return (struct task_struct *)(owner & ~COMPAT_MUTEX_FLAGS);
}

#endif
