// SPDX-License-Identifier: GPL-2.0
/* Going through the QPs that are older than we or their provider are, or wait for a set. */
#include "../ib/restrack.h"
#include "direct_adopt.h"
#include "meter.h"
#include "pin.h"
#include "place.h"
#include "rescan.h"
#include "watch_verbs.h"

/* Only an application's own command takes a QP out of RESET and gives it no port. */
static bool may_be_direct(const struct rdmastat_qp *qp)
{
	return !qp->direct && !qp->ibqp->port && !qp->bound_set && !qp->modifying &&
	       rdmastat_restrack_context_of(qp->ibqp) && rdmastat_sets_in_hardware(qp->qps->sets);
}

/* Learn the peer of a pinned QP. With @in_doubt, its own commands may have gone unseen. */
static void describe_old(struct rdmastat_qp *qp, bool in_doubt)
{
	struct rdmastat_base *base = qp->qps->base;
	bool suspect = may_be_direct(qp) && (in_doubt || !qp->described);

	if (suspect)
		qp->described = false;
	rdmastat_watch_adopt(qp);
	if (!suspect)
		return;

	mutex_lock(&base->lock);
	/* After a verb, ib_core notes the port a moment later than we do. */
	if (qp->connection.state > IB_QPS_RESET && qp->connection.state <= IB_QPS_ERR &&
	    qp->state != IB_QPS_INIT) {
		rdmastat_qp_make_direct(qp, rdmastat_restrack_context_of(qp->ibqp));
		qp->located = false;
		qp->state = RDMASTAT_QPS_UNKNOWN;
	}
	mutex_unlock(&base->lock);
}

static void rescan_qp(struct rdmastat_qps *qps, struct ib_qp *ibqp, bool jobs, bool in_doubt)
{
	struct rdmastat_qp *qp = rdmastat_place_running(qps, ibqp, jobs);

	if (qp && rdmastat_qp_pin(qp)) {
		describe_old(qp, in_doubt);
		rdmastat_qp_unpin(qp);
		rdmastat_meter_join(qp);
	}
}

static void rescan(struct rdmastat_qps *qps, bool jobs, bool in_doubt)
{
	struct ib_qp *ibqp;
	unsigned long id;

	for (id = 0; (ibqp = rdmastat_restrack_next_qp(qps->base->ibdev, &id)); id++) {
		rescan_qp(qps, ibqp, jobs, in_doubt);
		rdma_restrack_put(&ibqp->res);
		cond_resched();
	}
}

/* Give running QPs their owners' sets, those of namespaces first, and learn their peers. */
void rdmastat_rescan_work(struct work_struct *work)
{
	struct rdmastat_qps *qps = container_of(work, struct rdmastat_qps, rescan);
	bool in_doubt;

	if (!rdmastat_restrack_usable(qps->base->ibdev))
		return;

	in_doubt = rdmastat_direct_begin_rescan(qps);
	rescan(qps, false, in_doubt);
	rescan(qps, true, in_doubt);
	rdmastat_direct_rescan(qps, in_doubt);
}
