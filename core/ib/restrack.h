/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_RESTRACK_H
#define _RDMASTAT_IB_RESTRACK_H

#include <rdma/ib_verbs.h>

/* What it takes to list a QP again. */
struct rdmastat_hidden_qp {
	bool was_listed;
	struct task_struct *task;
};

bool rdmastat_restrack_usable(const struct ib_device *ibdev);
const struct ib_ucontext *rdmastat_restrack_context_of(const struct ib_qp *qp);
const struct ib_qp *rdmastat_restrack_peek_qp(const struct ib_device *ibdev, u32 qpn);
const struct ib_qp *rdmastat_restrack_peek_next_qp(const struct ib_device *ibdev,
						   unsigned long *qpn);

/* A resource is not freed until the caller has called rdma_restrack_put(). */
struct ib_qp *rdmastat_restrack_get_qp(struct ib_device *ibdev, u32 qpn);
struct ib_qp *rdmastat_restrack_next_qp(struct ib_device *ibdev,
					unsigned long *id);
struct ib_mr *rdmastat_restrack_get_mr(struct ib_device *ibdev, u32 id);
struct ib_mr *rdmastat_restrack_next_mr(struct ib_device *ibdev,
					unsigned long *id);
struct ib_ucontext *rdmastat_restrack_get_context(struct ib_device *ibdev, u32 id);
struct ib_ucontext *rdmastat_restrack_next_context(struct ib_device *ibdev, unsigned long *id);
struct ib_cq *rdmastat_restrack_next_cq(struct ib_device *ibdev, unsigned long *id);
struct ib_srq *rdmastat_restrack_next_srq(struct ib_device *ibdev, unsigned long *id);
struct rdma_counter *rdmastat_restrack_next_counter(struct ib_device *ibdev,
						    unsigned long *id);

void rdmastat_restrack_await_destroy(const struct ib_qp *qp);
void rdmastat_restrack_hide_qp(struct ib_qp *qp, struct rdmastat_hidden_qp *hidden);
void rdmastat_restrack_restore_qp(struct ib_qp *qp, struct rdmastat_hidden_qp *hidden);
void rdmastat_restrack_forget_qp(struct rdmastat_hidden_qp *hidden);

#endif
