// SPDX-License-Identifier: GPL-2.0
/*
 * Taking jobs' QPs out of their sets before an unload. ib_core would see them as bound
 * by hand, and refuse auto mode and binds that worked before we came.
 */
#include "../ib/restrack.h"
#include "bind.h"
#include "pin.h"
#include "place.h"
#include "withdraw.h"

/* Firmware that takes this long over one QP is not asked about the others. */
#define PATIENCE	(10 * HZ)

static bool in_jobs_set(const struct rdmastat_qp *qp)
{
	return qp->bound_set && !qp->direct && !READ_ONCE(qp->elsewhere) &&
	       !rdmastat_qp_is_bound(qp) && rdmastat_owner_is_job(&qp->usage->owner);
}

/* In other states, hardware would go on counting in a set that ib_core then frees. */
static bool can_leave(struct rdmastat_qp *qp)
{
	return rdmastat_place_may_touch(qp) &&
	       rdmastat_bind_in_state(qp, BIT(IB_QPS_RESET) | BIT(IB_QPS_RTS));
}

/* Returns whether the QP stays in a job's set. */
static bool withdraw(struct ib_qp *ibqp, bool try)
{
	struct rdmastat_qp *qp = rdmastat_qp_find(ibqp);
	bool stays;

	if (!qp || !rdmastat_qp_pin(qp))
		return false;

	stays = in_jobs_set(qp) && (!try || !can_leave(qp) || rdmastat_bind_move(qp, NULL));
	if (stays)
		dev_info_ratelimited(&ibqp->device->dev, "rdmastat: QP %u stays in set %u\n",
				     qp->qpn, qp->bound_set->id);
	rdmastat_qp_unpin(qp);
	return stays;
}

/* No verb binds a QP any more, and the hooks are still in. */
void rdmastat_withdraw_jobs(struct rdmastat_qps *qps)
{
	struct ib_device *ibdev = qps->base->ibdev;
	unsigned long id, deadline;
	unsigned int left = 0;
	struct ib_qp *ibqp;
	bool try = true;

	if (!rdmastat_sets_in_hardware(qps->sets))
		return;

	for (id = 0; (ibqp = rdmastat_restrack_next_qp(ibdev, &id)); id++) {
		deadline = jiffies + PATIENCE;
		left += withdraw(ibqp, try);
		rdma_restrack_put(&ibqp->res);
		try &= time_before(jiffies, deadline);
		cond_resched();
	}
	if (left)
		dev_warn(&ibdev->dev, "rdmastat: %u QPs cannot leave their owners' sets, so ib_core refuses auto mode until they go\n",
			 left);
}
