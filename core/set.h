/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SET_H
#define _RDMASTAT_SET_H

#include "account.h"

/**
 * struct rdmastat_set_key - what the QPs of a set have in common
 * @account: Their namespace.
 * @port: Their port.
 * @manual: They were bound by hand, and the rest means nothing.
 * @mode: Which of @qp_type and @pid matter. If neither, this is the namespace's
 *	own set, which takes the QPs that no other does.
 * @qp_type: Their type, or 0.
 * @pid: Their creator in the initial PID namespace, or 0.
 */
struct rdmastat_set_key {
	struct rdmastat_account *account;
	struct rdmastat_port *port;
	bool manual;
	struct rdmastat_auto_mode mode;
	u32 qp_type;
	pid_t pid;
};

/**
 * struct rdmastat_set - QPs that are counted together
 * @key: Which QPs.
 * @id: The number that users see. A set is born, and has one, at its first bind.
 * @owner: The creator of its first QP, if that was a process.
 * @kernel: Its QPs are the kernel's.
 * @counter: ib_core's object, for a hardware set.
 * @state: The provider's, for a software set.
 * @driver_lock: Serialises the driver's calls on @counter.
 * @source: Refreshes @tally, and in the end releases the set.
 * @tally: Its values.
 * @users: Holders of a reference. With none, it waits for its last query.
 * @unused_since: The RCU state when @users reached zero.
 * @qps: The QPs that are bound to it, by number.
 * @num_qps: How many those are.
 * @born: See @id.
 * @unread: It was taken over from ib_core, and has not been read since.
 * @kept: Its namespace holds a reference.
 * @steered: The driver counts optional counters for it, QP by QP.
 * @lost: The driver has freed it in firmware. It keeps the values that it had.
 * @released: It is over, and only its memory is retained.
 * @id_node: In dev->sets, from birth until it is lost or ib_core has forgotten it.
 * @key_node: In dev->keyed_sets while it has users, unless it is manual.
 * @port_node: In port->sets, until its totals move to the histories.
 * @share_node: In its namespace's share, for as long.
 * @retained_node: In a retention, or empty.
 */
struct rdmastat_set {
	struct rdmastat_set_key key;
	u32 id;
	struct pid *owner;
	bool kernel;
	struct rdma_counter *counter;
	void *state;
	struct mutex driver_lock; /* see above */

	struct rdmastat_source source;
	struct rdmastat_tally tally;

	unsigned int users;
	unsigned long unused_since;
	struct rb_root qps;
	unsigned int num_qps;
	bool born;
	bool unread;
	bool kept;
	bool steered;
	bool lost;
	bool released;

	struct rb_node id_node;
	struct hlist_node key_node;
	struct list_head port_node;
	struct list_head share_node;
	struct list_head retained_node;
};

static inline struct rdmastat_device *rdmastat_set_dev(const struct rdmastat_set *set)
{
	return set->key.port->dev;
}

static inline bool rdmastat_key_is_netns(const struct rdmastat_set_key *key)
{
	return !key->manual && !key->mode.mask;
}

/* A set that hardware still counts in may outlive its last bind, unlisted. */
static inline bool rdmastat_set_listed(const struct rdmastat_set *set)
{
	return set->num_qps || set->kept;
}

static inline struct rdmastat_set *rdmastat_set_get(struct rdmastat_set *set)
{
	if (set)
		set->users++;
	return set;
}

/* set.c */
struct rdmastat_set *rdmastat_set_obtain(const struct rdmastat_set_key *key,
					 struct ib_qp *qp);
struct rdmastat_set *rdmastat_set_adopt(struct rdmastat_port *port,
					struct rdmastat_account *account,
					struct rdma_counter *counter);
int rdmastat_set_give_to_host(struct rdmastat_set *set);
void rdmastat_set_publish(struct rdmastat_set *set);
void rdmastat_set_lose(struct rdmastat_set *set);
void rdmastat_set_put(struct rdmastat_set *set);
void rdmastat_set_release(struct rdmastat_set *set);
void rdmastat_set_free(struct rdmastat_set *set);
struct rdmastat_set *rdmastat_set_from(struct rdmastat_device *dev, u32 id);
struct rdmastat_set *rdmastat_set_find_listed(struct rdmastat_device *dev, u32 id);
struct rdmastat_set *rdmastat_set_of_counter(struct rdmastat_device *dev,
					     const struct rdma_counter *counter);
unsigned int rdmastat_sets_max(const struct rdmastat_device *dev);
void rdmastat_sets_abandon(struct rdmastat_device *dev,
			   struct rdmastat_account *account);
void rdmastat_sets_destroy(struct rdmastat_device *dev);

/* set_query.c */
bool rdmastat_set_read_by_driver(const struct rdmastat_set *set);
void rdmastat_set_work(struct work_struct *work);
void rdmastat_set_demand(struct rdmastat_set *set, struct rdmastat_demand *demand);
void rdmastat_sets_retry_release(struct rdmastat_device *dev);

/* set_provider.c */
void rdmastat_sets_add_provider(struct rdmastat_device *dev);
void rdmastat_sets_remove_provider(struct rdmastat_device *dev);

#endif
