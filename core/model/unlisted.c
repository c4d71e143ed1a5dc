// SPDX-License-Identifier: GPL-2.0
/*
 * ib_core lists neither an RSS QP nor the WQs that it receives through. One that is older
 * than we are shows only as a CQ with more users than the listed QPs and SRQs.
 */
#include <linux/delay.h>

#include "../ib/restrack.h"
#include "unlisted.h"

/* A QP that is being destroyed looks the same, but not for long. */
#define PASSES		8
#define PAUSE_MS	50

/* A CQ is only compared, as a QP that is going may outlive it. */
static unsigned long key_of(const struct ib_cq *cq)
{
	return (unsigned long)cq / sizeof(long);
}

static int set_users(struct xarray *cqs, const struct ib_cq *cq, long users)
{
	return xa_err(xa_store(cqs, key_of(cq), users > 0 ? xa_mk_value(users) : NULL, GFP_KERNEL));
}

static void explain_user(struct xarray *cqs, const struct ib_cq *cq)
{
	set_users(cqs, cq, (long)xa_to_value(xa_load(cqs, key_of(cq))) - 1);
}

/* Leave in @cqs those that still have users which are not listed. */
static void sift(struct rdmastat_base *base, struct xarray *cqs, bool first)
{
	struct ib_srq *srq;
	struct ib_cq *cq;
	struct ib_qp *qp;
	unsigned long id;

	for (id = 0; (cq = rdmastat_restrack_next_cq(base->ibdev, &id)); id++) {
		if (!rdma_is_kernel_res(&cq->res) && (first || xa_load(cqs, key_of(cq))) &&
		    set_users(cqs, cq, atomic_read(&cq->usecnt)))
			rdmastat_fault(base, RDMASTAT_FAULT_NO_MEMORY);
		rdma_restrack_put(&cq->res);
	}
	for (id = 0; (qp = rdmastat_restrack_next_qp(base->ibdev, &id)); id++) {
		explain_user(cqs, qp->send_cq);
		explain_user(cqs, qp->recv_cq);
		rdma_restrack_put(&qp->res);
		cond_resched();
	}
	for (id = 0; (srq = rdmastat_restrack_next_srq(base->ibdev, &id)); id++) {
		if (ib_srq_has_cq(srq->srq_type))
			explain_user(cqs, srq->ext.cq);
		rdma_restrack_put(&srq->res);
	}
}

static void miss(struct rdmastat_usages *usages, const struct ib_cq *cq)
{
	struct rdmastat_usage *usage = rdmastat_usage_of_res(usages, &cq->res);

	mutex_lock(&usages->base->lock);
	if (!usage) {
		usages->owner_unknown = true;
		rdmastat_fault(usages->base, RDMASTAT_FAULT_NO_MEMORY);
	} else if (usage != usages->host) {
		usage->ports[1].missed_binds++;
		usages->missed_binds++;
	}
	mutex_unlock(&usages->base->lock);
	rdmastat_usage_put(usages, usage);
}

/* Count a miss for the owner of each such CQ. */
void rdmastat_unlisted_report(struct rdmastat_usages *usages)
{
	struct rdmastat_base *base = usages->base;
	unsigned int pass;
	struct xarray cqs;
	struct ib_cq *cq;
	unsigned long id;

	if (!base->driver.create_wq)
		return;

	xa_init(&cqs);
	sift(base, &cqs, true);
	for (pass = 1; pass < PASSES && !xa_empty(&cqs); pass++) {
		msleep(PAUSE_MS);
		sift(base, &cqs, false);
	}

	for (id = 0; (cq = rdmastat_restrack_next_cq(base->ibdev, &id)); id++) {
		if (xa_load(&cqs, key_of(cq)))
			miss(usages, cq);
		rdma_restrack_put(&cq->res);
	}
	xa_destroy(&cqs);
}
