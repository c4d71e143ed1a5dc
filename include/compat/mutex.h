/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in who holds a mutex, which the kernel tells no module. */
#ifndef _RDMASTAT_COMPAT_MUTEX_H
#define _RDMASTAT_COMPAT_MUTEX_H

#include <linux/mutex.h>
#include <linux/sched.h>

/* Either kind keeps flags in the low bits of its owner. */
#define COMPAT_MUTEX_FLAGS	7UL
#define COMPAT_MUTEX_WAITERS	1UL

static inline unsigned long compat_mutex_word(struct mutex *lock)
{
#ifdef CONFIG_PREEMPT_RT
	return (unsigned long)READ_ONCE(lock->rtmutex.owner);
#else
	return atomic_long_read(&lock->owner);
#endif
}

static inline bool compat_mutex_has_waiters(struct mutex *lock)
{
	return compat_mutex_word(lock) & COMPAT_MUTEX_WAITERS;
}

/* Stable only if it is the current task. */
static inline struct task_struct *compat_mutex_owner(struct mutex *lock)
{
	return (struct task_struct *)(compat_mutex_word(lock) & ~COMPAT_MUTEX_FLAGS);
}

#endif
