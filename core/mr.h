/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MR_H
#define _RDMASTAT_MR_H

#include <linux/skbuff.h>

#include "account.h"

/**
 * struct rdmastat_mr_view - an MR that a reader may see
 * @mr: The MR, which cannot go while the reader has it.
 * @account: Its creator's namespace.
 * @table: Its counters as an nldev table, or empty if it has none. Drivers can
 *	give them in no other form.
 */
struct rdmastat_mr_view {
	struct ib_mr *mr;
	const struct rdmastat_account *account;
	struct sk_buff *table;
};

/* Called with dev->lock held. Anything but 0 stops a walk at this MR. */
typedef int (*rdmastat_mr_visitor)(const struct rdmastat_mr_view *view, void *data);

/* Readers hold dev->provider_rwsem. */
int rdmastat_mr_visit(struct rdmastat_device *dev, const struct net *net, u32 id,
		      rdmastat_mr_visitor visit, void *data);
int rdmastat_mrs_walk(struct rdmastat_device *dev, const struct net *net,
		      unsigned long *id, rdmastat_mr_visitor visit, void *data);

void rdmastat_mr_registered(struct rdmastat_device *dev, struct ib_mr *ibmr, int access);
void rdmastat_mr_replaced(struct rdmastat_device *dev, struct ib_mr *old,
			  struct ib_mr *new, int flags, int access);
void rdmastat_mr_deregistering(struct rdmastat_device *dev, struct ib_mr *ibmr);

int rdmastat_mrs_init(struct rdmastat_device *dev);
void rdmastat_mrs_remove_provider(struct rdmastat_device *dev);
void rdmastat_mrs_destroy(struct rdmastat_device *dev);

#endif
