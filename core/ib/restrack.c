// SPDX-License-Identifier: GPL-2.0
/* Finding resources in ib_core's resource tracker. */
#include <compat/counter.h>
#include <compat/ib_core.h>
#include <linux/delay.h>
#include <linux/sched/task.h>

#include "restrack.h"

/* The layout is the same for every device. */
static bool layout_known;

static struct compat_restrack_root *roots(const struct ib_device *ibdev)
{
	return (struct compat_restrack_root *)ibdev->res;
}

/* With the wrong size of root, the flags would not be at every step. */
bool rdmastat_restrack_usable(const struct ib_device *ibdev)
{
	size_t size = ksize(ibdev->res);
	int type;

	if (size < RDMA_RESTRACK_MAX * sizeof(struct compat_restrack_root))
		return false;

	for (type = 0; type < RDMA_RESTRACK_MAX; type++) {
		gfp_t flags = READ_ONCE(roots(ibdev)[type].xa.xa_flags);

		if (!(flags & XA_FLAGS_TRACK_FREE))
			return false;
	}
	WRITE_ONCE(layout_known, true);
	return true;
}

static struct rdma_restrack_entry *get(struct ib_device *ibdev,
				       enum rdma_restrack_type type, u32 id)
{
	struct rdma_restrack_entry *res = rdma_restrack_get_byid(ibdev, type, id);

	return IS_ERR(res) ? NULL : res;
}

/* The first at or after *@id, which is updated. Only ids come from the root. */
static struct rdma_restrack_entry *get_next(struct ib_device *ibdev,
					    enum rdma_restrack_type type,
					    unsigned long *id)
{
	struct rdma_restrack_entry *res;

	for (; xa_find(&roots(ibdev)[type].xa, id, U32_MAX, XA_PRESENT); ++*id) {
		res = get(ibdev, type, *id);
		if (res)
			return res;
	}
	return NULL;
}

static struct ib_qp *to_qp(struct rdma_restrack_entry *res)
{
	return res ? container_of(res, struct ib_qp, res) : NULL;
}

static struct ib_mr *to_mr(struct rdma_restrack_entry *res)
{
	return res ? container_of(res, struct ib_mr, res) : NULL;
}

/* uverbs locks a QP's uobject for writing only while it makes or destroys it. */
static bool uobject_locked(const struct ib_qp *qp)
{
	const struct compat_uqp_object *uqp = (const void *)qp->uobject;

	return uqp && atomic_read(&uqp->uobject.usecnt) < 0;
}

/* NULL for the kernel's QPs and XRC targets. A context outlives its QPs. */
const struct ib_ucontext *rdmastat_restrack_context_of(const struct ib_qp *qp)
{
	const struct compat_uqp_object *uqp = (const void *)qp->uobject;

	return uqp ? READ_ONCE(uqp->uobject.context) : NULL;
}

/* With no reference, so the result can only be compared. */
const struct ib_qp *rdmastat_restrack_peek_qp(const struct ib_device *ibdev, u32 qpn)
{
	if (!READ_ONCE(layout_known))
		return NULL;
	return to_qp(xa_load(&roots(ibdev)[RDMA_RESTRACK_QP].xa, qpn));
}

/* The same for the first at or after *@qpn, which is updated. */
const struct ib_qp *rdmastat_restrack_peek_next_qp(const struct ib_device *ibdev,
						   unsigned long *qpn)
{
	return to_qp(xa_find(&roots(ibdev)[RDMA_RESTRACK_QP].xa, qpn, U32_MAX, XA_PRESENT));
}

/* Its destroy may be older than our hooks, and then would not wait for us. */
static bool out_of_reach(const struct ib_qp *qp)
{
	return !COMPAT_RESTRACK_PINS_QP && uobject_locked(qp);
}

/* For a request of the current task, which may not know of raw packet QPs. */
struct ib_qp *rdmastat_restrack_get_qp(struct ib_device *ibdev, u32 qpn)
{
	struct ib_qp *qp = to_qp(get(ibdev, RDMA_RESTRACK_QP, qpn));

	if (qp && (out_of_reach(qp) ||
		   (qp->qp_type == IB_QPT_RAW_PACKET && !compat_has_raw_cap(ibdev)))) {
		rdma_restrack_put(&qp->res);
		return NULL;
	}
	return qp;
}

struct ib_qp *rdmastat_restrack_next_qp(struct ib_device *ibdev,
					unsigned long *id)
{
	struct ib_qp *qp;

	while ((qp = to_qp(get_next(ibdev, RDMA_RESTRACK_QP, id))) && out_of_reach(qp)) {
		rdma_restrack_put(&qp->res);
		++*id;
	}
	return qp;
}

/*
 * After a move of @qp, which the caller still holds: if a destroy has begun, wait
 * until that has either given up or reached rdmastat_restrack_hide_qp().
 */
void rdmastat_restrack_await_destroy(const struct ib_qp *qp)
{
	/*
	 * Pairs with the cmpxchg that locks the uobject. Either we see the lock, or
	 * the destroy sees the new qp->counter.
	 */
	smp_mb();
	while (uobject_locked(qp) && READ_ONCE(qp->res.valid))
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
}

/*
 * Where ib_core has not, unlist @qp and wait for those who hold it. Its own
 * rdma_restrack_del() then finds nothing to do.
 */
void rdmastat_restrack_hide_qp(struct ib_qp *qp, struct rdmastat_hidden_qp *hidden)
{
	hidden->was_listed = !COMPAT_RESTRACK_PINS_QP && qp->res.valid &&
			     rdma_restrack_is_tracked(&qp->res);
	hidden->task = NULL;
	if (!hidden->was_listed)
		return;

	if (qp->res.task)
		hidden->task = get_task_struct(qp->res.task);
	rdma_restrack_del(&qp->res);
}

/* The driver would not destroy @qp. */
void rdmastat_restrack_restore_qp(struct ib_qp *qp, struct rdmastat_hidden_qp *hidden)
{
	if (!hidden->was_listed)
		return;

	rdma_restrack_new(&qp->res, RDMA_RESTRACK_QP);
	qp->res.task = hidden->task;
	rdma_restrack_add(&qp->res);
}

void rdmastat_restrack_forget_qp(struct rdmastat_hidden_qp *hidden)
{
	if (hidden->task)
		put_task_struct(hidden->task);
}

struct ib_mr *rdmastat_restrack_get_mr(struct ib_device *ibdev, u32 id)
{
	return to_mr(get(ibdev, RDMA_RESTRACK_MR, id));
}

struct ib_mr *rdmastat_restrack_next_mr(struct ib_device *ibdev,
					unsigned long *id)
{
	return to_mr(get_next(ibdev, RDMA_RESTRACK_MR, id));
}

struct ib_cq *rdmastat_restrack_next_cq(struct ib_device *ibdev, unsigned long *id)
{
	struct rdma_restrack_entry *res = get_next(ibdev, RDMA_RESTRACK_CQ, id);

	return res ? container_of(res, struct ib_cq, res) : NULL;
}

struct ib_srq *rdmastat_restrack_next_srq(struct ib_device *ibdev, unsigned long *id)
{
	struct rdma_restrack_entry *res = get_next(ibdev, RDMA_RESTRACK_SRQ, id);

	return res ? container_of(res, struct ib_srq, res) : NULL;
}

struct rdma_counter *rdmastat_restrack_next_counter(struct ib_device *ibdev,
						    unsigned long *id)
{
	struct rdma_restrack_entry *res = get_next(ibdev, RDMA_RESTRACK_COUNTER, id);

	return res ? container_of(res, struct rdma_counter, res) : NULL;
}

static struct ib_ucontext *to_context(struct rdma_restrack_entry *res)
{
	return res ? container_of(res, struct ib_ucontext, res) : NULL;
}

/* The reference holds up its dealloc_ucontext. */
struct ib_ucontext *rdmastat_restrack_get_context(struct ib_device *ibdev, u32 id)
{
	return to_context(get(ibdev, RDMA_RESTRACK_CTX, id));
}

struct ib_ucontext *rdmastat_restrack_next_context(struct ib_device *ibdev, unsigned long *id)
{
	return to_context(get_next(ibdev, RDMA_RESTRACK_CTX, id));
}
