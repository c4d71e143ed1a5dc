// SPDX-License-Identifier: GPL-2.0
/*
 * Turning a port's "owner-bytes" on and off. A rule that counts a packet also accepts it,
 * which hides it from the tables that come later. So we give way to whoever needs those.
 */
#include "../lib/refuse.h"
#include "meter.h"
#include "metering.h"

#define RETRY_PAUSE	(60 * HZ)

static const struct {
	int err;
	const char *why;
} obstacles[] = {
	[RDMASTAT_OBSTACLE_NO_STEERING] = {
		-EOPNOTSUPP, "The device or its provider has no steering rules that count"
	},
	[RDMASTAT_OBSTACLE_LINK_LAYER] = {
		-EOPNOTSUPP, "Owners' bytes are counted on Ethernet only"
	},
	[RDMASTAT_OBSTACLE_IPSEC] = {
		-EBUSY, "IPsec offload is in use, and owner-bytes would hide packets from it"
	},
	[RDMASTAT_OBSTACLE_MACSEC] = {
		-EBUSY, "MACsec is in use, and owner-bytes would hide packets from its offload"
	},
	[RDMASTAT_OBSTACLE_COUNTERS] = {
		-EBUSY,
		"The driver's optional counters are in use, and owner-bytes would hide packets from them"
	},
	[RDMASTAT_OBSTACLE_REFUSED] = {
		-EIO, "The driver would not make the steering tables"
	},
};

static enum rdmastat_obstacle ask_provider(struct rdmastat_qps *qps, u32 port)
{
	struct rdmastat_meters *meters = &qps->meters;

	lockdep_assert_held(&meters->switch_lock);

	return meters->ops ? meters->ops->obstacle(meters->priv, port) :
			     RDMASTAT_OBSTACLE_NO_STEERING;
}

/* The driver's rules for a set stay until its QPs go, though the counter be switched off. */
static bool driver_steers(const struct rdmastat_port_sets *of_port)
{
	const struct rdmastat_port *port = of_port->port;
	const struct rdmastat_set *set;
	unsigned int i;

	for (i = 0; i < port->layout->num_driver; i++)
		if (rdmastat_layout_optional(port->layout, i) && rdmastat_port_enabled(port, i))
			return true;
	list_for_each_entry(set, &of_port->list, port_node)
		if (set->has_optional && set->num_qps)
			return true;
	return false;
}

/* Keep the driver's optional counters off, or let them on again. Returns whether they are kept. */
static bool claim_steering(struct rdmastat_port_sets *of_port, bool claim)
{
	struct rdmastat_port *port = of_port->port;

	mutex_lock(&port->driver_lock);
	mutex_lock(&port->base->lock);
	claim = claim && !driver_steers(of_port);
	WRITE_ONCE(port->metered, claim);
	mutex_unlock(&port->base->lock);
	mutex_unlock(&port->driver_lock);
	return claim;
}

static enum rdmastat_obstacle start(struct rdmastat_qps *qps, u32 port)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qps, port);
	struct rdmastat_qp *qp;

	if (!claim_steering(&qps->sets->ports[port], true))
		return RDMASTAT_OBSTACLE_COUNTERS;

	of_port->table = qps->meters.ops->start(qps->meters.priv, port);
	if (IS_ERR(of_port->table)) {
		claim_steering(&qps->sets->ports[port], false);
		of_port->retry_at = jiffies + RETRY_PAUSE;
		return RDMASTAT_OBSTACLE_REFUSED;
	}

	mutex_lock(&qps->base->lock);
	WRITE_ONCE(of_port->on, true);
	of_port->missed = 0;
	/* Pairs with rdmastat_meter_join(). */
	smp_mb();
	list_for_each_entry(qp, &qps->list, node) {
		qp->rules.missed = false;
		rdmastat_meter_enqueue(qp);
	}
	mutex_unlock(&qps->base->lock);
	return RDMASTAT_OBSTACLE_NONE;
}

static void stop(struct rdmastat_qps *qps, u32 port)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qps, port);

	if (!of_port->on)
		return;

	mutex_lock(&qps->base->lock);
	WRITE_ONCE(of_port->on, false);
	mutex_unlock(&qps->base->lock);

	rdmastat_meters_release_all(qps, port);
	qps->meters.ops->stop(qps->meters.priv, of_port->table);
	claim_steering(&qps->sets->ports[port], false);
}

/* Bring the port as near to what is @wanted as can be. */
static enum rdmastat_obstacle settle(struct rdmastat_qps *qps, u32 port, bool wanted)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qps, port);
	enum rdmastat_obstacle obstacle = ask_provider(qps, port);

	if (!wanted || obstacle)
		stop(qps, port);
	else if (!of_port->on)
		obstacle = start(qps, port);
	rdmastat_meters_add_waiting(qps, port);

	mutex_lock(&qps->base->lock);
	of_port->obstacle = obstacle;
	mutex_unlock(&qps->base->lock);
	return obstacle;
}

static void metering_work(struct work_struct *work)
{
	struct rdmastat_qps *qps = container_of(work, struct rdmastat_qps, meters.work);
	struct rdmastat_port_meters *of_port;
	u32 port;

	mutex_lock(&qps->meters.switch_lock);
	for (port = 1; port < qps->base->num_ports; port++) {
		of_port = rdmastat_port_meters(qps, port);
		if (!of_port->wanted || (of_port->obstacle == RDMASTAT_OBSTACLE_REFUSED &&
					 time_before(jiffies, of_port->retry_at)))
			continue;

		settle(qps, port, true);
		rdmastat_meters_release_idle(qps, port);
	}
	mutex_unlock(&qps->meters.switch_lock);
}

/* On return, the QPs that are running have their rules, or none is left. */
int rdmastat_metering_switch(struct rdmastat_qps *qps, u32 port, bool on,
			     struct netlink_ext_ack *extack)
{
	struct rdmastat_port_meters *of_port = rdmastat_port_meters(qps, port);
	enum rdmastat_obstacle obstacle;

	mutex_lock(&qps->meters.switch_lock);
	obstacle = settle(qps, port, on);
	mutex_lock(&qps->base->lock);
	if (!on || !obstacle)
		of_port->wanted = on;
	mutex_unlock(&qps->base->lock);
	mutex_unlock(&qps->meters.switch_lock);

	if (on && obstacle)
		return refuse(extack, obstacles[obstacle].err, obstacles[obstacle].why);
	return 0;
}

/* @attachment is NULL when the provider is about to go. What is wanted stays so. */
void rdmastat_metering_set_provider(struct rdmastat_qps *qps,
				    const struct rdmastat_attachment *attachment)
{
	struct rdmastat_meters *meters = &qps->meters;
	u32 port;

	mutex_lock(&meters->switch_lock);
	for (port = 1; port < qps->base->num_ports; port++)
		stop(qps, port);

	meters->ops = attachment ? attachment->meters : NULL;
	meters->priv = attachment ? attachment->priv : NULL;
	for (port = 1; port < qps->base->num_ports; port++)
		settle(qps, port, rdmastat_port_meters(qps, port)->wanted);
	mutex_unlock(&meters->switch_lock);
}

/* Nobody tells us when an offload comes into use. */
void rdmastat_metering_poll(struct rdmastat_qps *qps)
{
	u32 port;

	for (port = 1; port < qps->base->num_ports; port++)
		if (rdmastat_port_meters(qps, port)->wanted)
			queue_work(rdmastat_wq, &qps->meters.work);
}

void rdmastat_status_of_metering(const struct rdmastat_view *view, u32 port,
				 struct rdmastat_status *status)
{
	const struct rdmastat_port_meters *of_port = rdmastat_port_meters(view->qps, port);
	bool never = obstacles[of_port->obstacle].err == -EOPNOTSUPP;

	status->has_owner_bytes = of_port->wanted || !never;
	status->owner_bytes = of_port->wanted;
	status->obstacle = of_port->wanted || never ? obstacles[of_port->obstacle].why : NULL;
	status->missed_rules = of_port->on && status->for_host ? of_port->missed : 0;
}

/* In the end, the caller takes the provider away and cancels meters.work. */
void rdmastat_metering_init(struct rdmastat_qps *qps)
{
	struct rdmastat_port_sets *of_port;

	mutex_init(&qps->meters.switch_lock);
	mutex_init(&qps->meters.rules_lock);
	INIT_WORK(&qps->meters.work, metering_work);
	rdmastat_for_each_port_sets(of_port, qps->sets) {
		of_port->meters.obstacle = RDMASTAT_OBSTACLE_NO_STEERING;
		INIT_LIST_HEAD(&of_port->meters.list);
		INIT_LIST_HEAD(&of_port->meters.waiting);
		INIT_LIST_HEAD(&of_port->meters.ruled);
	}
}
