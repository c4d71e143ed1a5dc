/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_FAILURE_H
#define _RDMASTAT_MODEL_FAILURE_H

#include <linux/xarray.h>

#include "connection.h"
#include "usage.h"

#define RDMASTAT_ROSE_SIZE	208

/**
 * struct rdmastat_verdict - when and why a QP has failed
 * @time: When that was noticed, by ktime_get().
 * @cause: An RDMASTAT_CAUSE_* value.
 * @vendor_err: As in its completion, or 0.
 * @acked: An RDMASTAT_ACKED_* value.
 */
struct rdmastat_verdict {
	ktime_t time;
	u8 cause;
	u8 vendor_err;
	u8 acked;
};

/**
 * struct rdmastat_failure - a QP that went into error without being asked to
 * @serial: Its place among those of its device, from 1.
 * @owner: As that was then.
 * @identity: A reference on the names of that, or NULL.
 * @port: The QP's.
 * @qpn: Its number.
 * @connection: The rest of it, with a reference of its own.
 * @former_pid: Its process in the initial PID namespace, if it is of an earlier load.
 * @verdict: What happened.
 * @date: When, in real time.
 * @recorded_at: When this was made, since the boot.
 * @rose: If the cause is unknown, the counters of its set that had risen. It may be empty.
 * @node: Among those of its owner.
 */
struct rdmastat_failure {
	unsigned long serial;
	struct rdmastat_owner owner;
	struct rdmastat_identity *identity;
	u32 port;
	u32 qpn;
	struct rdmastat_connection connection;
	pid_t former_pid;
	struct rdmastat_verdict verdict;
	ktime_t date;
	ktime_t recorded_at;
	const char *rose;
	struct list_head node;
};

/**
 * struct rdmastat_failures - the last failures of one device, under its lock
 * @by_serial: All of them.
 * @owners: Those that have any.
 * @count: How many there are.
 * @last_serial: How many there have been.
 * @dropped: How many have gone for lack of room or memory.
 * @unchecked: How many QPs were torn down while firmware would not say if they had failed.
 */
struct rdmastat_failures {
	struct xarray by_serial;
	struct list_head owners;
	unsigned int count;
	unsigned long last_serial;
	u64 dropped;
	u64 unchecked;
};

struct rdmastat_failures *rdmastat_failures_alloc(void);
void rdmastat_failures_free(struct rdmastat_failures *failures);
bool rdmastat_failures_add(struct rdmastat_failures *failures,
			   const struct rdmastat_failure *failure, struct rdmastat_usages *usages);
void rdmastat_failures_forget(struct rdmastat_failures *failures,
			      const struct rdmastat_owner *owner);

#endif
