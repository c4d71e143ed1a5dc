// SPDX-License-Identifier: GPL-2.0
/* Finding the direct QPs that were made while no provider looked, and where they count. */
#include <rdma/ib_cache.h>

#include "../ib/restrack.h"
#include "direct_adopt.h"
#include "direct_set.h"
#include "meter.h"
#include "watch_verbs.h"

/* @attachment is NULL when the provider goes. No command is understood from then on. */
void rdmastat_direct_set_provider(struct rdmastat_qps *qps,
				  const struct rdmastat_attachment *attachment)
{
	struct rdmastat_direct *direct = &qps->direct;
	struct rdmastat_qp *qp;
	u32 i;

	down_write(&direct->rwsem);
	mutex_lock(&qps->base->lock);
	direct->ops = attachment ? attachment->direct : NULL;
	if (attachment)
		direct->priv = attachment->priv;
	for (i = 1; attachment && i < qps->base->num_ports; i++)
		qps->sets->ports[i].default_id = attachment->default_sets ?
			attachment->default_sets[i - 1] : attachment->default_set;
	direct->unsearched = true;
	list_for_each_entry(qp, &direct->list, direct_node) {
		qp->located = false;
		rdmastat_qp_unwatch(qp);
	}
	mutex_unlock(&qps->base->lock);
	up_write(&direct->rwsem);
}

static bool identify(struct rdmastat_direct *direct, const struct ib_uobject *uobject, u32 *qpn,
		     bool *stateless)
{
	lockdep_assert_held(&direct->rwsem);

	return direct->ops && direct->ops->identify(direct->priv, uobject->object, qpn, stateless);
}

/* The number is the driver's: an application could forge the reply in its own memory. */
bool rdmastat_direct_number(struct rdmastat_qp *qp, const struct ib_uobject *uobject)
{
	u32 qpn;

	if (!identify(&qp->qps->direct, uobject, &qpn, &qp->stateless))
		return false;

	rdmastat_qp_set_number(qp, qpn);
	return true;
}

/* Find or make the record of an object that cannot go meanwhile. NULL if it is no QP. */
struct rdmastat_qp *rdmastat_direct_adopt(struct rdmastat_qps *qps, struct ib_uobject *uobject)
{
	struct rdmastat_qp *qp = rdmastat_qp_find(uobject);
	bool stateless;
	u32 qpn;

	if (qp || !identify(&qps->direct, uobject, &qpn, &stateless))
		return qp;

	qp = rdmastat_qp_track_direct(qps, uobject, uobject->context->res.task);
	if (!qp)
		return NULL;

	qp->stateless = stateless;
	rdmastat_qp_set_number(qp, qpn);
	return qp;
}

/* A command for @qp has succeeded, so an answer that is on its way may be out of date. */
void rdmastat_direct_changed(struct rdmastat_qp *qp)
{
	struct rdmastat_qps *qps = qp->qps;

	if (qps->direct.asking == qp)
		qps->direct.asking = NULL;
	if (qp->direct && !qp->located && rdmastat_live(qps->base))
		queue_work(rdmastat_wq, &qps->rescan);
}

/* Complete the path in @state. Returns a reference on its GID, or NULL. */
const struct ib_gid_attr *rdmastat_direct_get_path(struct rdmastat_qps *qps, u32 port,
						   struct rdmastat_direct_state *state)
{
	struct rdma_ah_attr *path = &state->attr.ah_attr;
	const struct ib_gid_attr *gid;

	if (!(state->mask & IB_QP_AV) || !port)
		return NULL;

	path->type = rdma_ah_find_type(qps->base->ibdev, port);
	if (path->type == RDMA_AH_ATTR_TYPE_ROCE)
		path->ah_flags |= IB_AH_GRH;
	if (!(path->ah_flags & IB_AH_GRH))
		return NULL;

	gid = rdma_get_gid_attr(qps->base->ibdev, port, path->grh.sgid_index);
	path->grh.sgid_attr = IS_ERR(gid) ? NULL : gid;
	return path->grh.sgid_attr;
}

static void search_context(struct rdmastat_qps *qps, const struct ib_ucontext *context)
{
	struct ib_uobject *uobject;
	unsigned long id = 0;

	do {
		down_read(&qps->direct.rwsem);
		mutex_lock(&qps->base->lock);
		uobject = rdmastat_uverbs_next_object(&qps->direct.uverbs, context, &id);
		if (!IS_ERR_OR_NULL(uobject))
			rdmastat_direct_adopt(qps, uobject);
		mutex_unlock(&qps->base->lock);
		up_read(&qps->direct.rwsem);
		cond_resched();
		id++;
	} while (!IS_ERR_OR_NULL(uobject) && rdmastat_live(qps->base));

	if (IS_ERR(uobject))
		rdmastat_fault(qps->base, RDMASTAT_FAULT_NO_METHODS);
}

static void search(struct rdmastat_qps *qps)
{
	struct ib_ucontext *context;
	unsigned long id;

	for (id = 0; (context = rdmastat_restrack_next_context(qps->base->ibdev, &id)); id++) {
		search_context(qps, context);
		rdma_restrack_put(&context->res);
	}
}

static void apply(struct rdmastat_qp *qp, struct rdmastat_direct_state *state, u32 as_of)
{
	u32 port = state->attr.port_num;
	const struct ib_gid_attr *gid;

	qp->located = true;
	if (!qp->ibqp)
		qp->connection.type = state->type;
	if (state->attr.qp_state == IB_QPS_RESET || !rdmastat_is_port(qp->qps->base, port)) {
		rdmastat_qp_unlink(qp);
	} else {
		WRITE_ONCE(qp->port, port);
		rdmastat_direct_counts_in(qp, state->set_id);
	}

	gid = rdmastat_direct_get_path(qp->qps, qp->port, state);
	rdmastat_connection_modified(&qp->connection, &state->attr, state->mask);
	rdmastat_watch_described(qp, as_of);
	rdmastat_meter_enqueue(qp);
	if (gid)
		rdma_put_gid_attr(gid);
}

/* Ask about the first QP from number *@qpn on that needs it. Returns false if none does. */
static bool locate_next(struct rdmastat_qps *qps, unsigned long *qpn)
{
	struct rdmastat_direct *direct = &qps->direct;
	struct rdmastat_direct_state state = {};
	struct rdmastat_qp *qp;
	bool stateless;
	u32 as_of;
	int err;

	lockdep_assert_held(&direct->rwsem);

	mutex_lock(&qps->base->lock);
	while ((qp = rdmastat_qp_next_direct(qps, qpn)) && qp->located)
		++*qpn;
	direct->asking = qp;
	stateless = qp && qp->stateless;
	as_of = qps->base->bell.rises;
	mutex_unlock(&qps->base->lock);
	if (!qp)
		return false;

	err = direct->ops->describe(direct->priv, *qpn, stateless, &state);

	mutex_lock(&qps->base->lock);
	if (direct->asking && !err)
		apply(qp, &state, as_of);
	else if (direct->asking && !qp->bound_set)
		rdmastat_qp_wait(qp, qp->port ?: 1);
	direct->asking = NULL;
	mutex_unlock(&qps->base->lock);
	return err != -ETIMEDOUT;
}

/* Whether a provider has come since the last call, and so QPs may have been missed. */
bool rdmastat_direct_begin_rescan(struct rdmastat_qps *qps)
{
	struct rdmastat_direct *direct = &qps->direct;
	bool due;

	mutex_lock(&qps->base->lock);
	due = direct->ops && direct->unsearched && READ_ONCE(direct->uverbs.object) &&
	      rdmastat_live(qps->base);
	direct->unsearched &= !due;
	mutex_unlock(&qps->base->lock);
	return due;
}

void rdmastat_direct_rescan(struct rdmastat_qps *qps, bool may_have_missed)
{
	struct rdmastat_direct *direct = &qps->direct;
	unsigned long qpn = 0;
	bool more;

	if (may_have_missed)
		search(qps);

	do {
		down_read(&direct->rwsem);
		more = direct->ops && rdmastat_live(qps->base) && locate_next(qps, &qpn);
		up_read(&direct->rwsem);
		qpn++;
	} while (more);
}

/*
 * The driver says that it has reset @qp, but sends no command if it has never seen that leave
 * RESET. Returns whether firmware agrees.
 */
bool rdmastat_direct_confirm_reset(struct rdmastat_qp *qp)
{
	struct rdmastat_direct *direct = &qp->qps->direct;
	struct rdmastat_direct_state state = {};
	bool reset;

	lockdep_assert_held(&qp->lock);

	down_read(&direct->rwsem);
	reset = direct->ops && !direct->ops->describe(direct->priv, qp->qpn, false, &state) &&
		state.attr.qp_state == IB_QPS_RESET;
	up_read(&direct->rwsem);

	mutex_lock(&qp->qps->base->lock);
	if (reset) {
		rdmastat_qp_reset_direct(qp);
	} else {
		qp->located = false;
		rdmastat_direct_changed(qp);
	}
	mutex_unlock(&qp->qps->base->lock);
	return reset;
}
