/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_METERING_H
#define _RDMASTAT_MODEL_METERING_H

#include "qp.h"

void rdmastat_metering_init(struct rdmastat_qps *qps);
void rdmastat_metering_set_provider(struct rdmastat_qps *qps,
				    const struct rdmastat_attachment *attachment);
int rdmastat_metering_switch(struct rdmastat_qps *qps, u32 port, bool on,
			     struct netlink_ext_ack *extack);

/* These are called with base->lock held. */
void rdmastat_metering_poll(struct rdmastat_qps *qps);
void rdmastat_status_of_metering(const struct rdmastat_view *view, u32 port,
				 struct rdmastat_status *status);

#endif
