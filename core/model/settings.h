/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SETTINGS_H
#define _RDMASTAT_MODEL_SETTINGS_H

#include <linux/netlink.h>

#include "view.h"

/**
 * struct rdmastat_change - what one request asks of a port: all of it, or nothing
 * @optional: If not NULL, the indexes of the optional counters to leave on.
 * @num_optional: How many those are.
 * @binding: What to do about QPs.
 * @mode: For RDMASTAT_SET_MODE.
 * @qpn: For the others, the QP.
 * @id: And its set. RDMASTAT_BIND_NEW fills this in.
 */
struct rdmastat_change {
	u32 *optional;
	unsigned int num_optional;
	enum {
		RDMASTAT_KEEP_BINDING,
		RDMASTAT_SET_MODE,
		RDMASTAT_BIND_NEW,
		RDMASTAT_BIND,
		RDMASTAT_UNBIND,
	} binding;
	struct rdmastat_auto_mode mode;
	u32 qpn;
	u32 id;
};

/* @view names a port. Errors are those that ib_core gives in the same case. */
enum rdma_nl_counter_mode rdmastat_settings_mode(const struct rdmastat_view *view,
						 struct rdmastat_auto_mode *mode);
int rdmastat_settings_change(const struct rdmastat_view *view, struct rdmastat_change *change,
			     struct netlink_ext_ack *extack);

#endif
