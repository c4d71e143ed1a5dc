// SPDX-License-Identifier: GPL-2.0
/*
 * Direct QPs: those that an application makes or moves with firmware commands of its own.
 * The driver cannot bind them, so we write the id of their set into the command.
 */
#include <rdma/ib_cache.h>

#include "bind.h"
#include "destroy.h"
#include "direct.h"
#include "direct_adopt.h"
#include "direct_set.h"
#include "hold.h"
#include "meter.h"
#include "place.h"
#include "watch_verbs.h"

/**
 * struct direct_request - one command on its way to the driver
 * @qps: The device's.
 * @attrs: As ib_uverbs has copied them.
 * @handler: The driver's.
 * @command: What the provider has found in them.
 * @set: A reference on the set that the command is to name, or NULL.
 * @was_bound: The administrator had bound the QP to that.
 */
struct direct_request {
	struct rdmastat_qps *qps;
	struct uverbs_attr_bundle *attrs;
	int (*handler)(struct uverbs_attr_bundle *attrs);
	struct rdmastat_command command;
	struct rdmastat_set *set;
	bool was_bound;
};

static bool decode(struct direct_request *req, enum rdmastat_method method)
{
	struct rdmastat_direct *direct = &req->qps->direct;
	struct rdmastat_direct_state *state = &req->command.state;
	bool known;

	down_read(&direct->rwsem);
	known = direct->ops && direct->ops->decode(direct->priv, req->attrs,
						   method == RDMASTAT_METHOD_CREATE, &req->command);
	up_read(&direct->rwsem);
	return known && (!(state->mask & IB_QP_PORT) ||
			 rdmastat_is_port(req->qps->base, state->attr.port_num));
}

static u32 port_of(const struct rdmastat_qp *qp, const struct rdmastat_direct_state *state)
{
	return state->mask & IB_QP_PORT ? state->attr.port_num : READ_ONCE(qp->port);
}

/* If firmware refuses our set, the application gets what it asked for, or else none. */
static int send(struct direct_request *req, const struct rdmastat_qp *qp)
{
	u32 port = port_of(qp, &req->command.state) ?: 1;
	u8 *id = req->command.set_id;
	u8 asked = id ? *id : 0;
	int err;

	if (id)
		*id = rdmastat_direct_id_for(req->qps, port, req->set, asked);
	err = req->handler(req->attrs);
	if (!id || *id == asked || (err != -EREMOTEIO && err != -EINVAL))
		return err;

	*id = rdmastat_direct_is_foreign(qp, asked) ? 0 : asked;
	return req->handler(req->attrs);
}

static void note_connection(struct rdmastat_qp *qp, struct rdmastat_direct_state *state)
{
	const struct ib_gid_attr *gid = rdmastat_direct_get_path(qp->qps, qp->port, state);

	rdmastat_watch_modified(qp, &state->attr, state->mask);
	if (gid)
		rdma_put_gid_attr(gid);
}

static void make_direct(struct direct_request *req, struct rdmastat_qp *qp)
{
	rdmastat_qp_make_direct(qp, req->attrs->context);
	qp->located = true;
}

/* Firmware has accepted the command. */
static void accepted(struct direct_request *req, struct rdmastat_qp *qp)
{
	struct rdmastat_direct_state *state = &req->command.state;
	struct rdmastat_qps *qps = req->qps;

	mutex_lock(&qp->lock);
	mutex_lock(&qps->base->lock);
	WRITE_ONCE(qp->port, port_of(qp, state));
	if (req->command.set_id && !qp->direct && !qp->ibqp->port && !qp->bound_set)
		make_direct(req, qp);
	if (req->command.set_id && qp->port)
		rdmastat_direct_counts_in(qp, *req->command.set_id);
	else if (state->attr.qp_state == IB_QPS_RESET && qp->direct)
		rdmastat_qp_reset_direct(qp);
	rdmastat_direct_changed(qp);
	mutex_unlock(&qps->base->lock);
	mutex_unlock(&qp->lock);

	note_connection(qp, state);
	rdmastat_meter_join(qp);
}

static int create(struct direct_request *req)
{
	struct rdmastat_command *command = &req->command;
	struct ib_ucontext *context = req->attrs->context;
	struct rdmastat_qps *qps = req->qps;
	struct rdmastat_qp *qp;
	bool numbered;
	int err;

	rdmastat_qp_unhash(command->uobject);
	mutex_lock(&qps->base->lock);
	qp = rdmastat_qp_track_direct(qps, command->uobject, current);
	mutex_unlock(&qps->base->lock);
	if (!qp)
		return req->handler(req->attrs);

	qp->connection.type = command->state.type;
	qp->connection.created = ktime_get();
	if (command->set_id)
		req->set = rdmastat_direct_choose(qp, port_of(qp, &command->state), context,
						  *command->set_id);
	err = send(req, qp);

	down_read(&qps->direct.rwsem);
	mutex_lock(&qps->base->lock);
	numbered = !err && rdmastat_direct_number(qp, command->uobject);
	qp->located = true;
	/* The provider has gone meanwhile, and the next will find the QP. */
	if (!err && !numbered && req->set)
		rdmastat_hold(req->set, context);
	mutex_unlock(&qps->base->lock);
	up_read(&qps->direct.rwsem);

	if (numbered)
		accepted(req, qp);
	else
		rdmastat_qp_forget(qp);
	return err;
}

/*
 * A verbs QP that leaves RESET in this way has no port in the driver, whose unbind would
 * then read out of bounds. So it is direct from here on, and the driver never has it bound.
 */
static void take_from_driver(struct direct_request *req, struct rdmastat_qp *qp)
{
	struct rdmastat_base *base = req->qps->base;

	lockdep_assert_held(&qp->lock);

	if (qp->direct || qp->ibqp->port || qp->modifying || !rdmastat_live(base))
		return;

	mutex_lock(&base->lock);
	req->was_bound = rdmastat_qp_is_bound(qp) && !qp->bound_set->lost;
	if (req->was_bound)
		req->set = rdmastat_set_get(qp->bound_set);
	mutex_unlock(&base->lock);
	qp->state = RDMASTAT_QPS_UNKNOWN;
	if (rdmastat_bind_move(qp, NULL))
		return;

	mutex_lock(&base->lock);
	make_direct(req, qp);
	qp->connection.state = IB_QPS_RESET;
	mutex_unlock(&base->lock);
}

static void choose_set(struct direct_request *req, struct rdmastat_qp *qp)
{
	struct rdmastat_command *command = &req->command;
	u32 port = port_of(qp, &command->state);

	lockdep_assert_held(&qp->lock);

	if (command->state.attr.qp_state == IB_QPS_INIT)
		take_from_driver(req, qp);
	if (req->set || !port)
		return;

	if (qp->direct) {
		req->set = rdmastat_direct_choose(qp, port, req->attrs->context, *command->set_id);
		return;
	}
	mutex_lock(&req->qps->base->lock);
	req->set = rdmastat_set_get(rdmastat_qp_counting_set(qp));
	mutex_unlock(&req->qps->base->lock);
}

static int modify(struct direct_request *req, struct rdmastat_qp *qp)
{
	struct rdmastat_direct_state *state = &req->command.state;
	bool teardown = rdmastat_watch_is_teardown(qp, &state->attr, state->mask);
	int err;

	mutex_lock(&qp->lock);
	if (req->command.set_id)
		choose_set(req, qp);
	qp->overlapped = qp->modifying++;
	mutex_unlock(&qp->lock);

	if (teardown)
		rdmastat_watch_teardown(qp);
	err = send(req, qp);
	if (!err)
		accepted(req, qp);
	if (teardown)
		rdmastat_watch_resume(qp);
	rdmastat_qp_bypassed(qp, state->attr.qp_state, err);

	if (err && req->was_bound) {
		mutex_lock(&qp->lock);
		if (!qp->bound_set)
			rdmastat_bind_move(qp, req->set);
		mutex_unlock(&qp->lock);
	}
	return err;
}

/* ib_uverbs keeps the object, and so its record, from being destroyed. */
static struct rdmastat_qp *record_of(struct rdmastat_qps *qps, struct ib_uobject *uobject)
{
	struct rdmastat_qp *qp;

	if (uobj_get_object_id(uobject) == UVERBS_OBJECT_QP)
		return rdmastat_qp_of_verb(qps, uobject->object);
	if (uobject->uapi_object != READ_ONCE(qps->direct.uverbs.object))
		return NULL;

	down_read(&qps->direct.rwsem);
	mutex_lock(&qps->base->lock);
	qp = rdmastat_direct_adopt(qps, uobject);
	mutex_unlock(&qps->base->lock);
	up_read(&qps->direct.rwsem);
	return qp;
}

int rdmastat_direct_command(struct rdmastat_qps *qps, struct uverbs_attr_bundle *attrs,
			    enum rdmastat_method method)
{
	struct direct_request req = { qps, attrs, qps->direct.uverbs.driver.methods[method] };
	struct rdmastat_qp *qp;
	int err;

	if (READ_ONCE(qps->base->state) == RDMASTAT_CLOSING || !decode(&req, method))
		return req.handler(attrs);

	if (method == RDMASTAT_METHOD_CREATE) {
		err = create(&req);
	} else {
		qp = record_of(qps, req.command.uobject);
		err = qp ? modify(&req, qp) : req.handler(attrs);
	}

	if (req.set) {
		mutex_lock(&qps->base->lock);
		rdmastat_set_put(req.set);
		mutex_unlock(&qps->base->lock);
	}
	return err;
}

int rdmastat_direct_destroy(struct rdmastat_qps *qps, struct ib_uobject *uobject,
			    enum rdma_remove_reason why, struct uverbs_attr_bundle *attrs)
{
	struct rdmastat_qp *qp;
	int err;

	/* The lock keeps the object for a search that has just found it. */
	mutex_lock(&qps->base->lock);
	qp = rdmastat_qp_find(uobject);
	mutex_unlock(&qps->base->lock);
	if (qp)
		rdmastat_qp_ending(qp);

	err = qps->direct.uverbs.driver.destroy(uobject, why, attrs);
	if (qp && err)
		rdmastat_qp_lives_on(qp);
	else if (qp)
		rdmastat_qp_forget(qp);
	return err;
}

/* The next object of @context after @qp, or its first. Only the caller can end those. */
static struct rdmastat_qp *next_of(struct rdmastat_qps *qps, const struct ib_ucontext *context,
				   struct rdmastat_qp *qp)
{
	mutex_lock(&qps->base->lock);
	qp = list_prepare_entry(qp, &qps->direct.list, direct_node);
	list_for_each_entry_continue(qp, &qps->direct.list, direct_node)
		if (!qp->ibqp && qp->context == context)
			break;
	if (list_entry_is_head(qp, &qps->direct.list, direct_node))
		qp = NULL;
	mutex_unlock(&qps->base->lock);
	return qp;
}

/* Firmware is about to lose the QPs of @context, before each has its own destroy. */
void rdmastat_direct_closing(struct rdmastat_qps *qps, const struct ib_ucontext *context)
{
	struct rdmastat_qp *qp = NULL;

	while ((qp = next_of(qps, context, qp)))
		rdmastat_qp_ending(qp);
}

/* ib_uverbs gives up on an object that the driver will not destroy. */
void rdmastat_direct_closed(struct rdmastat_qps *qps, const struct ib_ucontext *context)
{
	struct rdmastat_qp *qp;

	while ((qp = next_of(qps, context, NULL))) {
		rdmastat_meter_leave(qp);
		rdmastat_qp_forget(qp);
	}
}
