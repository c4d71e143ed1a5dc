// SPDX-License-Identifier: GPL-2.0
/* Which set a direct QP's command is to name. */
#include "direct_set.h"
#include "hold.h"
#include "set_hw.h"

static struct rdmastat_set *set_with_id(struct rdmastat_qps *qps, u8 id)
{
	struct rdmastat_set *set = rdmastat_set_from(qps->sets, id);

	return set && set->id == id ? set : NULL;
}

/* One without users may be half released. */
static struct rdmastat_set *used_set_with_id(struct rdmastat_qps *qps, u8 id)
{
	struct rdmastat_set *set = set_with_id(qps, id);

	return set && set->users ? set : NULL;
}

/* An id that we do not know is of a set that the application has made for itself. */
static bool is_ours(struct rdmastat_qps *qps, u8 id)
{
	const struct rdmastat_port_sets *of_port;

	lockdep_assert_held(&qps->base->lock);

	rdmastat_for_each_port_sets(of_port, qps->sets)
		if (id == of_port->default_id)
			return true;
	return !id || set_with_id(qps, id);
}

/* No verbs QP may ever come to have the driver do this. */
static int alloc_id(struct rdmastat_qps *qps, struct rdmastat_set *set)
{
	struct rdmastat_direct *direct = &qps->direct;
	int id = 0;

	down_read(&direct->rwsem);
	mutex_lock(&set->driver_lock);
	if (!set->published)
		id = direct->ops ? direct->ops->alloc_set(direct->priv) : -ENODEV;
	if (id > 0) {
		rdmastat_ibcounter_set_id(set->counter, id);
		rdmastat_hw_set_publish(set);
	}
	mutex_unlock(&set->driver_lock);
	up_read(&direct->rwsem);
	return min(id, 0);
}

static struct rdmastat_set *get_own_set(struct rdmastat_qp *qp, u32 port,
					struct ib_ucontext *context)
{
	struct rdmastat_set_key key = { .usage = qp->usage, .port = port };
	struct rdmastat_sets *sets = qp->qps->sets;
	unsigned int round = READ_ONCE(sets->round);
	struct rdmastat_set *set;
	int err;

	set = rdmastat_set_get_or_create(sets, &key, &context->res);
	if (IS_ERR(set))
		return NULL;

	err = alloc_id(qp->qps, set);
	if (!err)
		return set;

	mutex_lock(&sets->base->lock);
	rdmastat_set_refused(set, round, err);
	rdmastat_set_put(set);
	mutex_unlock(&sets->base->lock);
	return NULL;
}

/*
 * Get the set for a command that has @asked for one: that, if it is the owner's, or else
 * the owner's own. NULL for the default set, or the application's.
 */
struct rdmastat_set *rdmastat_direct_choose(struct rdmastat_qp *qp, u32 port,
					    struct ib_ucontext *context, u8 asked)
{
	struct rdmastat_qps *qps = qp->qps;
	struct rdmastat_set *set;
	bool wants_own, ungrouped;

	mutex_lock(&qps->base->lock);
	set = used_set_with_id(qps, asked);
	if (set && (set->key.usage != qp->usage || set->key.port != port))
		set = NULL;
	wants_own = !rdmastat_set_get(set) && is_ours(qps, asked) && !rdmastat_qp_is_hosts(qp);
	mutex_unlock(&qps->base->lock);
	if (!wants_own || !rdmastat_live(qps->base))
		return set;

	set = get_own_set(qp, port, context);
	if (set)
		return set;

	mutex_lock(&qps->base->lock);
	ungrouped = rdmastat_set_ungroup_one(&qp->usage->ports[port], NULL);
	mutex_unlock(&qps->base->lock);
	return ungrouped ? get_own_set(qp, port, context) : NULL;
}

/* What to send in place of @asked. @set may be NULL. */
u8 rdmastat_direct_id_for(struct rdmastat_qps *qps, u32 port, const struct rdmastat_set *set,
			  u8 asked)
{
	u8 id = asked;

	mutex_lock(&qps->base->lock);
	if (is_ours(qps, asked))
		id = set && !set->lost ? set->id : qps->sets->ports[port].default_id;
	mutex_unlock(&qps->base->lock);
	return id;
}

/* Whether the set with @id is another owner's. */
bool rdmastat_direct_is_foreign(const struct rdmastat_qp *qp, u8 id)
{
	struct rdmastat_set *set;
	bool foreign;

	mutex_lock(&qp->qps->base->lock);
	set = set_with_id(qp->qps, id);
	foreign = set && (!set->users || set->key.usage != qp->usage);
	mutex_unlock(&qp->qps->base->lock);
	return foreign;
}

/* Firmware counts @qp, which has a port, in the set with @id. */
void rdmastat_direct_counts_in(struct rdmastat_qp *qp, u8 id)
{
	bool in_default = id == qp->qps->sets->ports[qp->port].default_id;
	struct rdmastat_set *set = used_set_with_id(qp->qps, id);

	qp->elsewhere = !set && !in_default;
	if (in_default && rdmastat_qp_is_hosts(qp)) {
		if (qp->direct)
			rdmastat_qp_unlink(qp);
		return;
	}

	if (qp->direct) {
		if (set != qp->bound_set)
			rdmastat_qp_link(qp, set);
		rdmastat_qp_commit_move(qp);
		if (set)
			rdmastat_hold(set, qp->context);
	}
	if (set)
		set->named = true;
	if (!set || set->key.usage != qp->usage)
		rdmastat_qp_miss(qp, qp->port);
}
