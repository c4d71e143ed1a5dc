/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SNAPSHOT_OWNER_H
#define _RDMASTAT_MODEL_SNAPSHOT_OWNER_H

#include "view.h"

void rdmastat_refresh_owners(const struct rdmastat_view *view);
void rdmastat_refresh_namespaces(const struct rdmastat_view *view);
rdmastat_snapshot_fn rdmastat_snapshot_owner;
rdmastat_snapshot_fn rdmastat_snapshot_netns;

/* These are called with base->lock held. */
bool rdmastat_view_knows(const struct rdmastat_view *view, const struct rdmastat_owner *owner);
int rdmastat_record_set_identity(const struct rdmastat_view *view,
				 const struct rdmastat_identity *identity,
				 struct rdmastat_record *record);

#endif
