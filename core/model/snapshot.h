/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SNAPSHOT_H
#define _RDMASTAT_MODEL_SNAPSHOT_H

#include "view.h"

struct rdmastat_usage;

/* Bring what @view may see up to date, or wait a bounded time for that. */
void rdmastat_refresh_ports(const struct rdmastat_view *view);
void rdmastat_refresh_port_records(const struct rdmastat_view *view);
void rdmastat_refresh_sets(const struct rdmastat_view *view);
int rdmastat_refresh_set(const struct rdmastat_view *view, u32 id);

/* These ask no firmware. */
rdmastat_snapshot_fn rdmastat_snapshot_port;
rdmastat_snapshot_fn rdmastat_snapshot_set;
struct rdma_hw_stats *rdmastat_snapshot_switches(const struct rdmastat_view *view);
size_t rdmastat_snapshot_size(const struct rdmastat_view *view);

/* Called with base->lock held. */
struct rdma_hw_stats *rdmastat_stats_of_usage(const struct rdmastat_sets *sets, u32 port,
					      const struct rdmastat_usage *usage,
					      bool lower_bounds);

#endif
