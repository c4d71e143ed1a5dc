// SPDX-License-Identifier: GPL-2.0
/* Switching optional counters on and off. */
#include "optional.h"

static void record_switch(struct rdmastat_port *port, unsigned int index, bool enable)
{
	mutex_lock(&port->base->lock);
	__assign_bit(index, port->totals.stats->is_disabled, !enable);
	rdmastat_totals_forget(&port->totals, index);
	port->changed_at = ktime_get();
	mutex_unlock(&port->base->lock);
}

int rdmastat_optional_switch(struct rdmastat_port *port, unsigned int index, bool enable)
{
	int err;

	if (index >= port->layout->num_driver) {
		record_switch(port, index, enable);
		return 0;
	}

	mutex_lock(&port->driver_lock);
	if (enable && port->metered) {
		mutex_unlock(&port->driver_lock);
		return -EBUSY;
	}
	if (enable)
		WRITE_ONCE(port->has_optional, true);
	err = rdmastat_stock_port_switch(&port->stock, index, enable);
	if (!err)
		record_switch(port, index, enable);
	mutex_unlock(&port->driver_lock);
	return err;
}

static int switch_all(struct rdmastat_port *port, const unsigned long *enabled, bool enable,
		      unsigned long *switched)
{
	unsigned int i;
	int err;

	for (i = 0; i < port->layout->num; i++) {
		if (!rdmastat_layout_optional(port->layout, i) ||
		    test_bit(i, enabled) != enable || rdmastat_port_enabled(port, i) == enable)
			continue;

		err = rdmastat_optional_switch(port, i, enable);
		if (err)
			return err;
		__set_bit(i, switched);
	}
	return 0;
}

/* Leave exactly the optional counters in @enabled on, and note changes in @switched. */
int rdmastat_optional_apply(struct rdmastat_port *port, const unsigned long *enabled,
			    unsigned long *switched)
{
	/* Enabling is what fails, and disabling is what loses a count. */
	int err = switch_all(port, enabled, true, switched);

	if (err)
		return err;
	return switch_all(port, enabled, false, switched);
}

void rdmastat_optional_undo(struct rdmastat_port *port, const unsigned long *switched)
{
	unsigned int i;

	for_each_set_bit(i, switched, port->layout->num)
		rdmastat_optional_switch(port, i, !rdmastat_port_enabled(port, i));
}
