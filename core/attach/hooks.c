// SPDX-License-Identifier: GPL-2.0
/*
 * Wrappers in ib_device.ops, which is each device's own copy. A caller may have
 * fetched a wrapper just before it was taken out, and then finds no device of
 * ours: it goes on to whatever is in the ops by then.
 */
#include <compat/counter.h>

#include "../index.h"
#include "../optional.h"
#include "../snapshot.h"
#include "../verbs.h"
#include "hooks.h"

/* Keeps our text loaded, as a device reference keeps the device. */
DEFINE_STATIC_SRCU(hooks_srcu);

struct call {
	struct rdmastat_ref ref;
	const struct ib_device_ops *driver;
	int srcu_index;
};

static struct rdmastat_device *enter(struct call *call, struct ib_device *ibdev)
{
	call->srcu_index = srcu_read_lock(&hooks_srcu);
	if (rdmastat_device_get(&call->ref, ibdev->index) && call->ref.dev->ibdev != ibdev)
		rdmastat_device_put(&call->ref);
	call->driver = call->ref.dev ? &call->ref.dev->driver : &ibdev->ops;
	return call->ref.dev;
}

static int leave(struct call *call, int ret)
{
	rdmastat_device_put(&call->ref);
	srcu_read_unlock(&hooks_srcu, call->srcu_index);
	return ret;
}

static struct rdmastat_port *taken_port(struct rdmastat_device *dev, u32 num)
{
	return dev && num < dev->num_ports && READ_ONCE(dev->ports[num].books.taken) ?
	       &dev->ports[num] : NULL;
}

/*
 * Told that all values are new, ib_core would keep them for a lifespan on top of
 * ours. So we say that of none, unless it may be answering netlink, which asks
 * for index 0 and shows as many values as we return.
 */
static int answer(struct rdmastat_port *port, struct rdma_hw_stats *stats, int index)
{
	int filled = 0;

	down_read(&port->dev->provider_rwsem);
	if (!index && !port->dev->owns_binding)
		filled = rdmastat_snapshot_counters(port, stats);
	else
		stats->value[index] = rdmastat_snapshot_counter(port, index);
	up_read(&port->dev->provider_rwsem);
	return filled;
}

static int get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
			u32 port_num, int index)
{
	struct call call;
	struct rdmastat_port *port = taken_port(enter(&call, ibdev), port_num);

	if (port && stats == port->books.stats && index >= 0 && index < stats->num_counters)
		return leave(&call, answer(port, stats, index));
	return leave(&call, call.driver->get_hw_stats(ibdev, stats, port_num, index));
}

/* ib_core calls this only where netlink requests are left to it. */
static int modify_hw_stat(struct ib_device *ibdev, u32 port_num,
			  unsigned int index, bool enable)
{
	struct call call;
	struct rdmastat_port *port = taken_port(enter(&call, ibdev), port_num);

	if (port)
		return leave(&call, rdmastat_optional_switch(port, index, enable));
	return leave(&call, call.driver->modify_hw_stat(ibdev, port_num, index, enable));
}

/* ib_core leaves out of its sum a set that it cannot read. Ours are in already. */
static int counter_update_stats(struct rdma_counter *counter)
{
	struct call call;
	struct rdmastat_port *port = taken_port(enter(&call, counter->device), counter->port);
	bool ours = false;

	if (port) {
		mutex_lock(&port->dev->lock);
		ours = rdmastat_set_of_counter(port->dev, counter);
		mutex_unlock(&port->dev->lock);
	}
	return leave(&call, ours ? -EALREADY : call.driver->counter_update_stats(counter));
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr,
		     struct ib_udata *udata)
{
	struct call call;
	struct rdmastat_device *dev = enter(&call, qp->device);
	int err = call.driver->create_qp(qp, attr, udata);

	if (dev && !err)
		rdmastat_qp_created(dev, qp);
	return leave(&call, err);
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		     struct ib_udata *udata)
{
	struct call call;
	struct rdmastat_device *dev = enter(&call, qp->device);
	struct rdmastat_qp *record = dev ? rdmastat_qp_modifying(dev, qp, attr, mask) : NULL;
	int err = call.driver->modify_qp(qp, attr, mask, udata);

	if (record)
		rdmastat_qp_modified(dev, record, attr, mask, err);
	return leave(&call, err);
}

static int counter_unbind_qp(COMPAT_UNBIND_PARAMS(qp))
{
	struct call call;
	struct rdmastat_device *dev = enter(&call, qp->device);

	if (dev && rdmastat_qp_leaving(dev, qp))
		return leave(&call, 0);
	return leave(&call, compat_unbind_qp(call.driver, qp, port));
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct call call;
	struct rdmastat_device *dev = enter(&call, qp->device);
	int err = call.driver->destroy_qp(qp, udata);

	if (dev && !err)
		rdmastat_qp_destroyed(dev, qp);
	return leave(&call, err);
}

#define hook(dev, op) \
	((dev)->driver.op ? cmpxchg(&(dev)->ibdev->ops.op, (dev)->driver.op, op) : NULL)
#define unhook(dev, op)	cmpxchg(&(dev)->ibdev->ops.op, op, (dev)->driver.op)

void rdmastat_hook_stats(struct rdmastat_device *dev)
{
	hook(dev, get_hw_stats);
	hook(dev, modify_hw_stat);
	hook(dev, counter_update_stats);
}

/* In this order, no QP gets a record whose end we would not see. */
void rdmastat_hook_qps(struct rdmastat_device *dev)
{
	hook(dev, destroy_qp);
	hook(dev, counter_unbind_qp);
	hook(dev, modify_qp);
	hook(dev, create_qp);
}

void rdmastat_unhook(struct rdmastat_device *dev)
{
	unhook(dev, create_qp);
	unhook(dev, modify_qp);
	unhook(dev, counter_unbind_qp);
	unhook(dev, destroy_qp);
	unhook(dev, counter_update_stats);
	unhook(dev, modify_hw_stat);
	unhook(dev, get_hw_stats);
}

/* Wait for those on their way into a wrapper, in one, and on their way out. */
void rdmastat_hooks_drain(void)
{
	synchronize_rcu_tasks();
	synchronize_srcu(&hooks_srcu);
	synchronize_rcu_tasks();
}
