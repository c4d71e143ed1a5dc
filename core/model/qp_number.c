// SPDX-License-Identifier: GPL-2.0
/* The direct QPs, by device and number. ib_core lists only those of verbs. */
#include "qp.h"

static DEFINE_XARRAY(direct_qps);

static unsigned long index_of(const struct ib_device *ibdev, u32 qpn)
{
	return (unsigned long)ibdev->index << 32 | qpn;
}

/* In any context. The result is only to be compared. */
const void *rdmastat_qp_direct_key(const struct ib_device *ibdev, u32 qpn)
{
	const struct rdmastat_qp *qp;
	const void *key;

	rcu_read_lock();
	qp = xa_load(&direct_qps, index_of(ibdev, qpn));
	key = qp ? qp->key : NULL;
	rcu_read_unlock();
	return key;
}

/* The first at or after *@qpn, which is updated. */
struct rdmastat_qp *rdmastat_qp_next_direct(struct rdmastat_qps *qps, unsigned long *qpn)
{
	unsigned long index = index_of(qps->base->ibdev, *qpn);
	struct rdmastat_qp *qp;

	lockdep_assert_held(&qps->base->lock);

	qp = xa_find(&direct_qps, &index, index_of(qps->base->ibdev, U32_MAX), XA_PRESENT);
	if (qp)
		*qpn = qp->qpn;
	return qp;
}

/* Firmware gives a number again before we have forgotten its last QP. */
void rdmastat_qp_unnumber(struct rdmastat_qp *qp)
{
	if (qp->direct)
		xa_cmpxchg(&direct_qps, index_of(qp->qps->base->ibdev, qp->qpn), qp, NULL, 0);
}

/* For a direct QP, which is in no set yet. Without memory, it is counted and not listed. */
void rdmastat_qp_set_number(struct rdmastat_qp *qp, u32 qpn)
{
	qp->qpn = qpn;
	if (xa_is_err(xa_store(&direct_qps, index_of(qp->qps->base->ibdev, qpn), qp, GFP_NOIO)))
		rdmastat_fault(qp->qps->base, RDMASTAT_FAULT_NO_MEMORY);
}
