/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_COUNTER_H
#define _RDMASTAT_IB_COUNTER_H

#include "release.h"
#include "stock_port.h"

/**
 * struct rdmastat_grouping - what the QPs of a set have in common
 * @manual: They were bound by hand, and the rest means nothing.
 * @mode: Which of @qp_type and @pid matter. If neither, this is the owner's own
 *	set, which takes the QPs that no other does.
 * @qp_type: Their type, or 0.
 * @pid: Their creator in the initial PID namespace, or 0.
 */
struct rdmastat_grouping {
	bool manual;
	struct rdmastat_auto_mode mode;
	u32 qp_type;
	pid_t pid;
};

struct rdma_counter *rdmastat_ibcounter_alloc(struct rdmastat_stock_port *stock,
					      const struct rdmastat_grouping *grouping,
					      const struct rdma_restrack_entry *parent);
struct rdmastat_grouping rdmastat_ibcounter_grouping(const struct rdma_counter *counter);
void rdmastat_ibcounter_publish(struct rdma_counter *counter);
void rdmastat_ibcounter_unpublish(struct rdma_counter *counter);
void rdmastat_ibcounter_leave_values(struct rdma_counter *counter, const u64 *values,
				     unsigned int num);
void rdmastat_ibcounter_release(struct rdmastat_stock_port *stock, struct rdma_counter *counter);
void rdmastat_ibcounter_revive(struct rdma_counter *counter);

/* The driver takes an id that is there already for its own. */
static inline void rdmastat_ibcounter_set_id(struct rdma_counter *counter, u32 id)
{
	counter->id = id;
}

/* It becomes its owner's own. */
static inline void rdmastat_ibcounter_ungroup(struct rdma_counter *counter)
{
	counter->mode.mask = 0;
	counter->mode.param.qp_type = 0;
}

static inline void rdmastat_ibcounter_regroup(struct rdma_counter *counter,
					      const struct rdmastat_grouping *grouping)
{
	counter->mode.mask = grouping->mode.mask;
	counter->mode.param.qp_type = grouping->qp_type;
}

/* Any reference but that of the set, and so never the last. */
static inline void rdmastat_ibcounter_put(struct rdma_counter *counter)
{
	refcount_dec(&counter->kref.refcount);
}

/* If not, ib_core still has a QP in it that we do not know, or is destroying one. */
static inline bool rdmastat_ibcounter_only_ours(const struct rdma_counter *counter)
{
	return kref_read(&counter->kref) == 1;
}

/* On success, ib_core can no longer bind to it. */
static inline bool rdmastat_ibcounter_put_if_last(struct rdma_counter *counter)
{
	return refcount_dec_if_one(&counter->kref.refcount);
}

/* The driver may have failed to take back a bind, or need not hear of an unbind. */
static inline void rdmastat_ibcounter_clear_qp(struct ib_qp *qp)
{
	qp->counter = NULL;
}

#endif
