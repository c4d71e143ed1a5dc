// SPDX-License-Identifier: GPL-2.0
/*
 * Moving a QP from outside its verbs, while its owner may destroy it.
 *
 * A kernel with rdma_restrack_begin_del() starts a destroy by waiting for those who
 * hold the QP's restrack entry, and then a pin is only qp->lock. The others do this:
 *
 *	1. lock the QP's uobject, if it has one
 *	2. counter = qp->counter, with no lock or reference; if NULL, go to 5
 *	3. lock the counter, and call counter_unbind_qp
 *	4. unlock and put the counter
 *	5. call destroy_qp
 *	6. wait for the holders of the restrack entry
 *
 * Our hook at 5 does the waiting of 6 early. That leaves a move between 2 and 5. The
 * hooks at 3 and 5 put the references right after one (destroy.c), but ib_core
 * may be using any counter that the QP had on the way. So those are retained until
 * a destroy that may have seen them has reached 5.
 *
 * Steps 3 and 4 name qp->counter separately, and we rely on the compiler's having made
 * one load of that. A QP without a uobject hides its destroy from us until 3, so it is
 * moved from outside only when the administrator asks, and an unload leaves it as it is.
 */
#include <compat/counter.h>

#include "../ib/restrack.h"
#include "pin.h"

/*
 * Lock @qp for a move. The caller holds its restrack entry until after the unpin.
 * Returns false if the QP is being destroyed.
 */
bool rdmastat_qp_pin(struct rdmastat_qp *qp)
{
	mutex_lock(&qp->lock);
	if (qp->dying) {
		mutex_unlock(&qp->lock);
		return false;
	}
	qp->racing = !COMPAT_RESTRACK_PINS_QP;
	return true;
}

/* The driver is about to move @qp to @to, or out of its set if that is NULL. */
void rdmastat_qp_moving(struct rdmastat_qp *qp, struct rdmastat_set *to)
{
	struct rdmastat_retention *retention = rdmastat_retention_of(qp->qps, qp->ibqp);

	lockdep_assert_held(&qp->lock);

	if (!qp->racing)
		return;

	mutex_lock(&qp->qps->base->lock);
	qp->moved = true;
	if (!qp->retention)
		qp->retention = rdmastat_retention_get(retention);
	rdmastat_retain(retention, qp->bound_set);
	/* A bind can fail after it has set qp->counter. */
	rdmastat_retain(retention, to);
	mutex_unlock(&qp->qps->base->lock);
}

void rdmastat_qp_unpin(struct rdmastat_qp *qp)
{
	struct rdmastat_retention *retention = NULL;

	/* Without a uobject nothing shows a destroy coming, so the record keeps it. */
	if (qp->ibqp->uobject)
		swap(retention, qp->retention);
	qp->racing = false;
	mutex_unlock(&qp->lock);
	if (!retention)
		return;

	/* An unload waits for us, and so leaves the hooks in until they have acted. */
	rdmastat_restrack_await_destroy(qp->ibqp);

	mutex_lock(&qp->qps->base->lock);
	rdmastat_retention_put(retention);
	mutex_unlock(&qp->qps->base->lock);
}
