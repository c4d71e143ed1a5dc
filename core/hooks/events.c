// SPDX-License-Identifier: GPL-2.0
/* A link that drops is often back before anyone reads it, so only events can date that. */
#include <rdma/ib_cache.h>

#include "hooks.h"

/* Each event is a work item of its own, so one may overtake another by this much. */
#define OVERTAKING_MS	1000

/* The cache is updated before its event is handed out, and costs no firmware command. */
static bool is_active(const struct rdmastat_link *link)
{
	enum ib_port_state state;

	return !ib_get_cached_port_state(link->base->ibdev, link->port, &state) &&
	       state >= IB_PORT_ACTIVE;
}

static void handle_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct rdmastat_device *dev = container_of(handler, typeof(*dev), events);
	struct rdmastat_link *link;
	bool active;

	if ((event->event != IB_EVENT_PORT_ERR && event->event != IB_EVENT_PORT_ACTIVE) ||
	    !rdmastat_is_port(&dev->base, event->element.port_num))
		return;

	link = &dev->ports[event->element.port_num].link;
	mutex_lock(&dev->base.lock);
	active = is_active(link);
	if (event->event == IB_EVENT_PORT_ERR &&
	    (!active || ktime_ms_delta(ktime_get(), link->changed_at) > OVERTAKING_MS))
		rdmastat_link_note_down(link);
	if (active)
		rdmastat_link_note_up(link);
	mutex_unlock(&dev->base.lock);
}

void rdmastat_hook_events(struct rdmastat_device *dev)
{
	u32 port;

	INIT_IB_EVENT_HANDLER(&dev->events, dev->base.ibdev, handle_event);
	ib_register_event_handler(&dev->events);

	mutex_lock(&dev->base.lock);
	for (port = 1; port < dev->base.num_ports; port++)
		if (is_active(&dev->ports[port].link))
			rdmastat_link_note_up(&dev->ports[port].link);
	mutex_unlock(&dev->base.lock);
}

/* This waits for a handler that is running. */
void rdmastat_unhook_events(struct rdmastat_device *dev)
{
	if (dev->events.device)
		ib_unregister_event_handler(&dev->events);
}
