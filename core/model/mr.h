/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_MR_H
#define _RDMASTAT_MODEL_MR_H

#include "usage.h"
#include "view.h"

struct rdmastat_mrs *rdmastat_mrs_alloc(struct rdmastat_usages *usages);
void rdmastat_mrs_remove_provider(struct rdmastat_mrs *mrs);
void rdmastat_mrs_free(struct rdmastat_mrs *mrs);

void rdmastat_mr_registered(struct rdmastat_mrs *mrs, struct ib_mr *ibmr, int access);
void rdmastat_mr_replaced(struct rdmastat_mrs *mrs, struct ib_mr *old, struct ib_mr *new,
			  int flags, int access);
void rdmastat_mr_deregistering(struct rdmastat_mrs *mrs, struct ib_mr *ibmr);

rdmastat_snapshot_fn rdmastat_snapshot_mr;
int rdmastat_snapshot_one_mr(const struct rdmastat_view *view, u32 id,
			     struct rdmastat_record *record);

#endif
