/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SETS_H
#define _RDMASTAT_MODEL_SETS_H

#include "set.h"

int rdmastat_sets_init(struct rdmastat_sets *sets, struct rdmastat_usages *usages,
		       struct rdmastat_port *ports);
void rdmastat_sets_destroy(struct rdmastat_sets *sets);

/* These are called with base->lock held. */
void rdmastat_sets_retry(struct rdmastat_sets *sets);
void rdmastat_sets_add_provider(struct rdmastat_sets *sets);
void rdmastat_sets_remove_provider_unlocks(struct rdmastat_sets *sets);

#endif
