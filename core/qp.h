/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_QP_H
#define _RDMASTAT_QP_H

#include <linux/rhashtable-types.h>

#include "set.h"

/**
 * struct rdmastat_qp - what we know of a QP
 * @ibqp: The QP. The record is freed when that is destroyed, so it is safe to
 *	use from within the QP's verbs, or with a reference on its restrack entry.
 *	Moving it in the second case takes rdmastat_qp_pin().
 * @account: Its creator's namespace.
 * @qpn: Its number.
 * @lock: Serialises binding it.
 * @modifying: How many modify_qp calls are in the driver.
 * @in_reset: It is known to be in RESET.
 * @dying: Its destroy has unbound it, and it is not to be moved again.
 * @racing: It is pinned, on a kernel where that does not keep a destroy away.
 * @moved: It has been moved in that state.
 * @retention: Keeps the sets of such moves.
 * @lost_a_set: The driver has freed a set because it could not bind this QP, and
 *	has not bound it on request since.
 * @set: The set that it is bound to.
 * @counted: The set that its traffic goes to. Hardware moves a QP only in RESET
 *	and RTS, so this may lag behind @set. Each holds a reference.
 * @missed: The share in which it is uncounted for lack of a set, if any.
 * @hash_node: In the table of all records.
 * @set_node: In @set.
 * @dev_node: In its device.
 * @rcu: For freeing.
 */
struct rdmastat_qp {
	struct ib_qp *ibqp;
	struct rdmastat_account *account;
	u32 qpn;

	struct mutex lock; /* protects this group too */
	unsigned int modifying;
	bool in_reset;
	bool dying;
	bool racing;
	bool moved;
	struct rdmastat_retention *retention;
	bool lost_a_set;

	struct rdmastat_set *set;
	struct rdmastat_set __rcu *counted;
	struct rdmastat_share *missed;

	struct rhash_head hash_node;
	struct rb_node set_node;
	struct list_head dev_node;
	struct rcu_head rcu;
};

struct rdmastat_qp *rdmastat_qp_find(const struct ib_qp *ibqp);
struct rdmastat_qp *rdmastat_qp_track(struct rdmastat_device *dev,
				      struct ib_qp *ibqp);
void rdmastat_qp_forget(struct rdmastat_device *dev, struct rdmastat_qp *qp);

/* Called with dev->lock held. */
void rdmastat_qp_link(struct rdmastat_qp *qp, struct rdmastat_set *set);
void rdmastat_qp_settle(struct rdmastat_qp *qp);
void rdmastat_qp_miss(struct rdmastat_qp *qp, struct rdmastat_port *port);
struct rdmastat_qp *rdmastat_qp_from(const struct rdmastat_set *set, u32 qpn);
void rdmastat_qps_unlink(struct rdmastat_device *dev);

void rdmastat_qps_hide(struct rdmastat_device *dev);
void rdmastat_qps_destroy(struct rdmastat_device *dev);
int rdmastat_qp_table_init(void);
void rdmastat_qp_table_exit(void);

#endif
