// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static inline int probe(struct ib_qp *qp)
{
	return qp->device->ops.counter_unbind_qp(qp, 1);
}
