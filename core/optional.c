// SPDX-License-Identifier: GPL-2.0
/* Switching optional counters on and off. */
#include <linux/bitmap.h>

#include "device.h"
#include "optional.h"

static void record_switch(struct rdmastat_port *port, unsigned int index,
			  bool enable)
{
	mutex_lock(&port->dev->lock);
	__assign_bit(index, port->tally.stats->is_disabled, !enable);
	rdmastat_tally_forget(&port->tally, index);
	port->changed = ktime_get();
	mutex_unlock(&port->dev->lock);
}

int rdmastat_optional_switch(struct rdmastat_port *port, unsigned int index,
			     bool enable)
{
	int err;

	if (index >= port->layout->num_driver) {
		record_switch(port, index, enable);
		return 0;
	}

	mutex_lock(&port->driver_lock);
	if (enable)
		WRITE_ONCE(port->steering, true);
	err = rdmastat_books_switch(port, index, enable);
	if (!err)
		record_switch(port, index, enable);
	mutex_unlock(&port->driver_lock);
	return err;
}

/* Switch all that @enabled wants at @enable, and note them in @done. */
static int switch_all(struct rdmastat_port *port, const unsigned long *enabled,
		      bool enable, unsigned long *done)
{
	unsigned int i;
	int err;

	for (i = 0; i < port->layout->num; i++) {
		if (!rdmastat_layout_optional(port->layout, i) ||
		    test_bit(i, enabled) != enable ||
		    rdmastat_port_enabled(port, i) == enable)
			continue;

		err = rdmastat_optional_switch(port, i, enable);
		if (err)
			return err;
		__set_bit(i, done);
	}
	return 0;
}

/* Leave exactly the optional counters in @enabled on, or change nothing. */
int rdmastat_optional_apply(struct rdmastat_port *port,
			    const unsigned long *enabled)
{
	unsigned long *done;
	unsigned int i;
	int err;

	lockdep_assert_held(&port->dev->admin_lock);

	done = bitmap_zalloc(port->layout->num, GFP_KERNEL);
	if (!done)
		return -ENOMEM;

	/* Enabling is what fails, and disabling is what loses a count. */
	err = switch_all(port, enabled, true, done) ?:
	      switch_all(port, enabled, false, done);
	if (err)
		for_each_set_bit(i, done, port->layout->num)
			rdmastat_optional_switch(port, i, !test_bit(i, enabled));

	bitmap_free(done);
	return err;
}
