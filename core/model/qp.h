/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_QP_H
#define _RDMASTAT_MODEL_QP_H

#include <linux/rhashtable-types.h>

#include "../ib/uverbs.h"
#include "failure.h"
#include "retain.h"

/**
 * struct rdmastat_watch - how the failures of a device's QPs are found, under its lock
 * @mode: An RDMASTAT_WATCH_* value. It follows the provider.
 * @suspects: The QPs that are to be asked about, in that order.
 * @asking: The one that firmware is being asked about, unless it has been torn down since.
 * @refused: The last one got no answer.
 * @query: Asks.
 * @stats: Of @query.
 * @failures: What has been found.
 */
struct rdmastat_watch {
	u8 mode;
	struct list_head suspects;
	struct rdmastat_qp *asking;
	bool refused;
	struct rdmastat_query query;
	struct rdmastat_query_stats stats;
	struct rdmastat_failures *failures;
};

/**
 * struct rdmastat_qp_watch - whether a QP has failed. All but @report is under base->lock.
 * @on: It can have traffic, and has neither failed nor been told to stop.
 * @failed: It has, for @cause.
 * @stopped: It has been told to, which a modify that ends later does not undo.
 * @doubted: It is to be asked about, whatever the counters say.
 * @urgent: Its teardown is waiting for that.
 * @always_in_set: It has been in a set ever since it could have traffic.
 * @cause: See @failed.
 * @teardowns: How many verbs that tell it to stop are in the driver.
 * @good_as_of: When it was last known not to have failed, by the bell's clock.
 * @report: What its provider has said: see report.c.
 * @reported_at: When, by ktime_get().
 * @node: Among the suspects, or empty.
 */
struct rdmastat_qp_watch {
	bool on;
	bool failed;
	bool stopped;
	bool doubted;
	bool urgent;
	bool always_in_set;
	u8 cause;
	unsigned int teardowns;
	u32 good_as_of;
	u32 report;
	ktime_t reported_at;
	struct list_head node;
};

/**
 * struct rdmastat_direct - following the QPs that applications drive past the driver
 * @rwsem: Held for each call to @ops, and for writing, with base->lock, to change them.
 * @ops: The provider's, or NULL.
 * @priv: For those.
 * @list: The QPs. This and the next two are under base->lock.
 * @unsearched: There may be some that are not in @list.
 * @asking: The one that firmware is being asked about, unless it has changed since.
 * @hook_lock: Serialises getting into the table of methods.
 * @awaits_table: ib_uverbs has not made that yet.
 * @uverbs: Our place there.
 */
struct rdmastat_direct {
	struct rw_semaphore rwsem;
	const struct rdmastat_direct_ops *ops;
	void *priv;

	struct list_head list;
	bool unsearched;
	struct rdmastat_qp *asking;

	struct mutex hook_lock; /* see above */
	bool awaits_table;
	struct rdmastat_uverbs uverbs;
};

/**
 * struct rdmastat_meters - counting a device's bytes by owner
 * @switch_lock: Serialises turning ports on and off, and changes of @ops.
 * @rules_lock: Held while a QP gets or loses its rules.
 * @ops: The provider's, or NULL.
 * @priv: For those.
 * @work: Gives waiting QPs their rules, releases idle meters, and looks for obstacles.
 */
struct rdmastat_meters {
	struct mutex switch_lock; /* see above */
	struct mutex rules_lock; /* see above */
	const struct rdmastat_meter_ops *ops;
	void *priv;
	struct work_struct work;
};

/**
 * struct rdmastat_qp_rules - what leads a QP's packets to its owner's meter, under base->lock
 * @handle: The provider's, or NULL. It changes under the rules_lock too.
 * @meter: That meter, with @handle.
 * @leaving: The QP is being destroyed.
 * @missed: It has failed to get rules, and has been counted for that.
 * @node: In its port's list of the waiting or the ruled, or empty.
 */
struct rdmastat_qp_rules {
	void *handle;
	struct rdmastat_meter *meter;
	bool leaving;
	bool missed;
	struct list_head node;
};

/**
 * struct rdmastat_qps - the QPs of one device
 * @base: The device.
 * @sets: Its sets.
 * @list: All our records.
 * @targets: Those that have a context of their own.
 * @rescan: Binds the QPs that are older than our sets, or have waited for one.
 * @watch: Finds those that fail.
 * @direct: Follows those that the driver does not.
 * @meters: Count their bytes.
 * @user_retention: For QPs that have a uobject.
 * @kernel_retention: For the others: the kernel's own, and XRC targets. They hold
 *	it for life, which must not keep users' sets too.
 */
struct rdmastat_qps {
	struct rdmastat_base *base;
	struct rdmastat_sets *sets;
	struct list_head list;
	struct list_head targets;
	struct work_struct rescan;
	struct rdmastat_watch watch;
	struct rdmastat_direct direct;
	struct rdmastat_meters meters;
	struct rdmastat_retention user_retention;
	struct rdmastat_retention kernel_retention;
};

/**
 * struct rdmastat_qp - what we know of a QP
 * @qps: Its device's.
 * @key: @ibqp, or else the QP's uobject. It is only compared.
 * @ibqp: The QP, if it is one of verbs. The record is freed when that is destroyed, so it
 *	is safe to use from within the QP's verbs, or with a reference on its restrack entry.
 *	Moving it in the second case takes rdmastat_qp_pin().
 * @usage: Its owner's.
 * @context: Its own, if it is @direct. If it is an XRC target, the last to modify it,
 *	while that is open.
 * @qpn: Its number.
 * @port: Its port, or 0 until it has one.
 * @scratch: For its provider.
 * @generation: Of the default set that @scratch is up to date with.
 * @ownerless: It is an XRC target that is older than we are, so @usage is a guess.
 * @direct: Its application has named its set to firmware, and nobody else can move it.
 *	This changes under both locks.
 * @stateless: It is a target that has no state to fail in.
 * @lock: Serialises binding it.
 * @retention: Keeps the sets that it was @moved from and to.
 * @modifying: How many modify_qp calls are in the driver.
 * @overlapped: The last of those began during another, so either may have had the last word.
 * @state: The last that it was seen in, or RDMASTAT_QPS_UNKNOWN. By itself, a QP moves
 *	only to a state of error.
 * @described: We have seen it made, or have asked the driver for its peer.
 * @dying: Its destroy has unbound it, and it is not to be moved again.
 * @racing: It is pinned, on a kernel where that does not keep a destroy away.
 * @moved: It has been moved in that state.
 * @lost_a_set: The driver has freed a set because it could not bind this QP, and
 *	has not bound it on request since.
 * @located: It is @direct, and we know its state and its set. Under base->lock.
 * @elsewhere: Firmware counts it in no set that we read. Under base->lock.
 * @has_missed: It is @uncounted for more than a moment, and has been counted for that.
 * @bound_set: The set that it is bound to.
 * @counting_set: The set that its traffic goes to. Hardware moves a QP only in RESET
 *	and RTS, so this may lag behind @bound_set. Each holds a reference.
 * @uncounted: Where it is in no set of its owner's, if it should be.
 * @connection: Its process and its peer.
 * @watch: Whether it has failed.
 * @rules: Where its bytes are counted.
 * @hash_node: In the table of all records.
 * @set_node: In @bound_set.
 * @node: In @qps.
 * @target_node: Among the targets of @qps.
 * @direct_node: Among the direct ones.
 * @rcu: For freeing.
 */
struct rdmastat_qp {
	struct rdmastat_qps *qps;
	const void *key;
	struct ib_qp *ibqp;
	struct rdmastat_usage *usage;
	const struct ib_ucontext *context;
	u32 qpn;
	u32 port;
	u32 scratch;
	u8 generation;
	bool ownerless;
	bool direct;
	bool stateless;

	struct mutex lock; /* protects this group too */
	struct rdmastat_retention *retention;
	unsigned int modifying;
	bool overlapped;
	u8 state;
	bool described;
	bool dying;
	bool racing;
	bool moved;
	bool lost_a_set;

	bool located;
	bool elsewhere;
	bool has_missed;
	struct rdmastat_set *bound_set;
	struct rdmastat_set __rcu *counting_set;
	struct rdmastat_port_usage *uncounted;
	struct rdmastat_connection connection;
	struct rdmastat_qp_watch watch;
	struct rdmastat_qp_rules rules;

	struct rhash_head hash_node;
	struct rb_node set_node;
	struct list_head node;
	struct list_head target_node;
	struct list_head direct_node;
	struct rcu_head rcu;
};

static inline struct rdmastat_retention *rdmastat_retention_of(struct rdmastat_qps *qps,
							       const struct ib_qp *ibqp)
{
	return ibqp->uobject ? &qps->user_retention : &qps->kernel_retention;
}

static inline bool rdmastat_qp_is_hosts(const struct rdmastat_qp *qp)
{
	return qp->usage == qp->qps->sets->usages->host;
}

/* ib_core takes an XRC target for the kernel's, and gives it no PD. */
static inline bool rdmastat_is_xrc_target(const struct ib_qp *ibqp)
{
	return ibqp->qp_type == IB_QPT_XRC_TGT;
}

static inline struct rdmastat_set *rdmastat_qp_counting_set(const struct rdmastat_qp *qp)
{
	return rcu_dereference_protected(qp->counting_set, lockdep_is_held(&qp->qps->base->lock));
}

/* Whether it is in a set of the administrator's. */
static inline bool rdmastat_qp_is_bound(const struct rdmastat_qp *qp)
{
	return qp->bound_set && !rdmastat_set_is_owners(qp->bound_set);
}

/*
 * Asking the driver about a QP tells it the state. If the application has moved a bound QP
 * past it, it would then unbind that from a port that it was never given.
 */
static inline bool rdmastat_qp_may_query(const struct rdmastat_qp *qp)
{
	return qp->ibqp && (qp->ibqp->port || !qp->ibqp->counter);
}

struct rdmastat_qp *rdmastat_qp_find(const void *key);
const void *rdmastat_qp_direct_key(const struct ib_device *ibdev, u32 qpn);
struct rdmastat_qp *rdmastat_qp_track(struct rdmastat_qps *qps, struct ib_qp *ibqp,
				      struct task_struct *creator);
void rdmastat_qp_unhash(const void *key);
void rdmastat_qp_forget(struct rdmastat_qp *qp);
const struct ib_ucontext *rdmastat_qp_context(const struct rdmastat_qp *qp);
void rdmastat_qps_context_closed(struct rdmastat_qps *qps, const struct ib_ucontext *context);

/* These are called with base->lock held. */
struct rdmastat_qp *rdmastat_qp_track_direct(struct rdmastat_qps *qps, struct ib_uobject *uobject,
					     struct task_struct *creator);
void rdmastat_qp_set_number(struct rdmastat_qp *qp, u32 qpn);
void rdmastat_qp_unnumber(struct rdmastat_qp *qp);
void rdmastat_qp_make_direct(struct rdmastat_qp *qp, const struct ib_ucontext *context);
void rdmastat_qp_reset_direct(struct rdmastat_qp *qp);
struct rdmastat_qp *rdmastat_qp_next_direct(struct rdmastat_qps *qps, unsigned long *qpn);
void rdmastat_qp_unlink(struct rdmastat_qp *qp);
void rdmastat_qp_link(struct rdmastat_qp *qp, struct rdmastat_set *set);
void rdmastat_qp_set_context(struct rdmastat_qp *qp, const struct ib_ucontext *context);
void rdmastat_qp_unwatch(struct rdmastat_qp *qp);
void rdmastat_qp_commit_move(struct rdmastat_qp *qp);
void rdmastat_qp_wait(struct rdmastat_qp *qp, u32 port);
void rdmastat_qp_miss(struct rdmastat_qp *qp, u32 port);
void rdmastat_qps_mix(struct rdmastat_set *set, bool credit);
void rdmastat_qps_strand(struct rdmastat_set *set);
u32 rdmastat_qps_of_set(const struct rdmastat_set *set, u32 first, u32 *qpns, u32 max);
void rdmastat_qps_unlink(struct rdmastat_qps *qps);

void rdmastat_qps_init(struct rdmastat_qps *qps, struct rdmastat_sets *sets, work_func_t rescan);
void rdmastat_qps_hide(struct rdmastat_qps *qps);
void rdmastat_qps_forget(struct rdmastat_qps *qps);
int rdmastat_qp_table_init(void);
void rdmastat_qp_table_exit(void);

#endif
