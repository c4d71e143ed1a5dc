/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SET_H
#define _RDMASTAT_MODEL_SET_H

#include <linux/hashtable.h>
#include <linux/rbtree.h>

#include "port.h"
#include "usage.h"

struct rdmastat_set;

/**
 * struct rdmastat_set_backend - what does the counting
 * @hardware: The sets are the driver's, and partition the port. If not, they are
 *	the provider's, and the port's counters include theirs.
 * @describe: Take the provider's family into a port's set layout.
 * @create: Make a set for its first QP, or for the context of that.
 *	Does not talk to firmware.
 * @destroy: Undo that.
 * @read: Bring its totals up to date.
 */
struct rdmastat_set_backend {
	bool hardware;
	int (*describe)(struct rdmastat_layout **layout, const struct rdmastat_port *port,
			const struct rdmastat_family *family);
	int (*create)(struct rdmastat_set *set, const struct rdma_restrack_entry *parent);
	void (*destroy)(struct rdmastat_set *set);
	int (*read)(struct rdmastat_set *set);
};

/**
 * struct rdmastat_share - how one counter of a port is divided
 * @owned: What is in the histories of owners other than the host, or has been.
 * @counted: With software sets, what the port had when its default set began, and
 *	what that and released sets have counted since.
 * @last: The port's total when we gave it back to ib_core.
 */
struct rdmastat_share {
	u64 owned;
	u64 counted;
	u64 last;
};

/**
 * struct rdmastat_default_set - counts the QPs that are in no software set
 * @lock: Protects the rest. @totals change under base->lock too.
 * @users: The port's software sets.
 * @state: The provider's, while there are @users.
 * @generation: How many of those there have been.
 * @totals: Its values.
 */
struct rdmastat_default_set {
	struct mutex lock; /* see above */
	unsigned int users;
	void __rcu *state;
	u8 generation;
	struct rdmastat_totals totals;
};

/**
 * struct rdmastat_port_meters - counting a port's bytes by owner: see metering.c
 * @wanted: The administrator has asked for it.
 * @on: QPs get rules. These two change under the switch_lock and base->lock.
 * @obstacle: Why that cannot be, as last seen.
 * @retry_at: When to try again, in jiffies, if the driver has refused.
 * @table: The provider's, while it is @on and until the last rule has gone.
 * @list: The meters.
 * @waiting: The QPs that are to get rules.
 * @ruled: Those that have them.
 * @missed: How many have got none.
 * @stats: Of the meters' queries.
 */
struct rdmastat_port_meters {
	bool wanted;
	bool on;
	enum rdmastat_obstacle obstacle;
	unsigned long retry_at;
	void *table;
	struct list_head list;
	struct list_head waiting;
	struct list_head ruled;
	u32 missed;
	struct rdmastat_query_stats stats;
};

/**
 * struct rdmastat_port_sets - the sets of one port
 * @port: The port.
 * @layout: Their counters, or NULL until those are known. Owners' histories are by its names.
 * @layout_exact: It is known which of @layout they really count.
 * @list: All of them.
 * @stats: Of their queries.
 * @history: The totals of released hardware sets.
 * @shares: By the port's layout.
 * @default_set: See set_default.c.
 * @default_id: With direct QPs, the id of hardware's own default set.
 * @auto_mode: Off if the mask is empty.
 * @meters: They count the same QPs' bytes.
 */
struct rdmastat_port_sets {
	struct rdmastat_port *port;
	struct rdmastat_layout *layout;
	bool layout_exact;
	struct list_head list;
	struct rdmastat_query_stats stats;
	u64 *history;
	struct rdmastat_share *shares;
	struct rdmastat_default_set default_set;
	u8 default_id;
	struct rdmastat_auto_mode auto_mode;
	struct rdmastat_port_meters meters;
};

/**
 * struct rdmastat_sets - the sets of one device
 * @base: The device.
 * @usages: Its owners.
 * @left_to_stock: ib_core keeps its sets, and answers the requests that involve them.
 * @backend: NULL if we have none. Only the software one comes and goes, with its provider.
 * @ops: The provider's, if that reads them and not the driver.
 * @by_id: Those that have an id.
 * @count: How many exist, in any state.
 * @ids: The ids of software sets.
 * @round: Goes up when a QP that has missed may do better. Never 0.
 * @last_room: How many sets namespaces could have at the last poll.
 * @retry_at: When the poll starts a round, in jiffies, or 0 if firmware has refused no set.
 * @retry_after: How long the last pause before that was.
 * @waiters: The work that then tries such QPs again.
 * @retained: Those whose memory is kept: see retain.c.
 * @holds: What user contexts keep, by context.
 * @ports: By number.
 */
struct rdmastat_sets {
	struct rdmastat_base *base;
	struct rdmastat_usages *usages;
	bool left_to_stock;
	const struct rdmastat_set_backend *backend;
	const struct rdmastat_set_ops *ops;
	struct rb_root by_id;
	unsigned int count;
	struct ida ids;
	unsigned int round;
	unsigned int last_room;
	unsigned long retry_at;
	unsigned long retry_after;
	struct work_struct *waiters;
	struct list_head retained;
	DECLARE_HASHTABLE(holds, 8);
	struct rdmastat_port_sets *ports;
};

/* Which QPs a set is for. */
struct rdmastat_set_key {
	struct rdmastat_usage *usage;
	u32 port;
	struct rdmastat_grouping grouping;
};

/**
 * struct rdmastat_set - QPs that are counted together
 * @sets: Its device's.
 * @key: Which QPs.
 * @id: The number that users see, once it is @published.
 * @creator: The creator of its first QP, if that was a thread.
 * @kernel: Its QPs are the kernel's.
 * @counter: ib_core's object, for a hardware set.
 * @state: The provider's, for a software set.
 * @driver_lock: Serialises the driver's calls on @counter.
 * @query: Refreshes @totals, and in the end releases the set.
 * @totals: Its values.
 * @alarm: Whether those show that one of its QPs has failed.
 * @earlier: What those were when it was last reused, or NULL: see hold.c.
 * @users: With none, it waits for its last query. Adoption can bring one back.
 * @num_holds: How many of those are contexts.
 * @unused_since: The RCU state when @users reached zero.
 * @last_tries: How many queries have failed since.
 * @qps: The QPs that are bound to it, by number.
 * @num_qps: How many those are.
 * @published: It has had its first bind.
 * @open: Further QPs of @key go here.
 * @unread: It was taken over from ib_core, and has not been read since.
 * @named: An application has written its id into a command.
 * @kept: It goes from one load to the next, so its totals are known to be its owner's.
 * @mixed: The administrator has put QPs of several owners in it, so it is the host's.
 * @has_optional: The driver counts optional counters for it, QP by QP.
 * @shows_no_optional: When the driver last read it, it had none after all.
 * @lost: The driver has freed it in firmware. It keeps the values that it had.
 * @released: It is over, and only its memory is retained.
 * @retained_by: The retentions that keep that.
 * @id_node: In sets->by_id, once @published, until it is @lost or ib_core has forgotten it.
 * @port_node: In its port's list, until its totals move to the histories.
 * @usage_node: In its owner's, for as long.
 * @retained_node: In sets->retained, while it is.
 */
struct rdmastat_set {
	struct rdmastat_sets *sets;
	struct rdmastat_set_key key;
	u32 id;
	struct pid *creator;
	bool kernel;
	struct rdma_counter *counter;
	void *state;
	struct mutex driver_lock; /* see above */

	struct rdmastat_query query;
	struct rdmastat_totals totals;
	struct rdmastat_alarm alarm;
	u64 *earlier;

	unsigned int users;
	unsigned int num_holds;
	unsigned long unused_since;
	unsigned int last_tries;
	struct rb_root qps;
	unsigned int num_qps;
	bool published;
	bool open;
	bool unread;
	bool named;
	bool kept;
	bool mixed;
	bool has_optional;
	bool shows_no_optional;
	bool lost;
	bool released;
	u8 retained_by;

	struct rb_node id_node;
	struct list_head port_node;
	struct list_head usage_node;
	struct list_head retained_node;
};

#define rdmastat_for_each_port_sets(of_port, sets) \
	for (of_port = (sets)->ports; of_port < (sets)->ports + (sets)->base->num_ports; of_port++)

/* This does not change while we have the device. */
static inline bool rdmastat_sets_in_hardware(const struct rdmastat_sets *sets)
{
	const struct rdmastat_set_backend *backend = READ_ONCE(sets->backend);

	return backend && backend->hardware;
}

static inline struct rdmastat_port_sets *rdmastat_set_port(const struct rdmastat_set *set)
{
	return &set->sets->ports[set->key.port];
}

static inline struct rdmastat_port_usage *rdmastat_set_usage(const struct rdmastat_set *set)
{
	return &set->key.usage->ports[set->key.port];
}

/* Whether it is its owner's own, and not the administrator's. */
static inline bool rdmastat_set_is_owners(const struct rdmastat_set *set)
{
	return !set->key.grouping.manual && !set->key.grouping.mode.mask;
}

/* A set that hardware still counts in, or that a context holds, may outlive its last bind. */
static inline bool rdmastat_set_in_use(const struct rdmastat_set *set)
{
	return set->num_qps || (set->open && set->published && rdmastat_set_is_owners(set));
}

/* To "rdma stat qp", as on stock, the QPs of the host's namespace start in no set. */
static inline bool rdmastat_set_listed(const struct rdmastat_set *set)
{
	return rdmastat_set_in_use(set) &&
	       !(rdmastat_set_is_owners(set) && rdmastat_owner_is_job(&set->key.usage->owner));
}

static inline bool rdmastat_set_visible(const struct rdmastat_set *set,
					const struct rdmastat_view *view)
{
	return rdmastat_set_listed(set) && rdmastat_view_sees(view, &set->key.usage->owner);
}

static inline struct rdmastat_set *rdmastat_set_get(struct rdmastat_set *set)
{
	if (set)
		set->users++;
	return set;
}

static inline void rdmastat_set_refresh(struct rdmastat_set *set, struct rdmastat_refresh *refresh)
{
	if (set->published)
		rdmastat_refresh_add(refresh, &set->query);
}

struct rdmastat_set *rdmastat_set_get_or_create(struct rdmastat_sets *sets,
						const struct rdmastat_set_key *key,
						const struct rdma_restrack_entry *parent);
int rdmastat_set_read_provider(struct rdmastat_set *set);
void rdmastat_set_free(struct rdmastat_set *set);

/* These are called with base->lock held. */
struct rdmastat_set *rdmastat_set_from(struct rdmastat_sets *sets, unsigned long id);
struct rdmastat_set *rdmastat_set_find(const struct rdmastat_view *view, u32 id);
struct rdmastat_set *rdmastat_set_of_counter(struct rdmastat_sets *sets,
					     const struct rdma_counter *counter);
unsigned int rdmastat_sets_max(const struct rdmastat_sets *sets);
struct rdmastat_set *rdmastat_set_adopt(struct rdmastat_sets *sets, struct rdmastat_usage *usage,
					struct rdma_counter *counter);
bool rdmastat_set_available(struct rdmastat_sets *sets, const struct rdmastat_set_key *key);
bool rdmastat_set_ungroup_one(struct rdmastat_port_usage *usage, const struct rdmastat_set *except);
int rdmastat_sets_index(const struct rdmastat_sets *sets, u32 port, unsigned int index);
void rdmastat_sets_count(struct rdmastat_sets *sets, u32 port, const struct rdmastat_totals *totals,
			 int sign);
void rdmastat_sets_wake_waiters(struct rdmastat_sets *sets);
void rdmastat_sets_next_round(struct rdmastat_sets *sets);
void rdmastat_set_refused(struct rdmastat_set *set, unsigned int round, int err);
void rdmastat_set_credit_owner(const struct rdmastat_set *set);
void rdmastat_set_give_to_host(struct rdmastat_set *set, bool credit);
void rdmastat_set_publish(struct rdmastat_set *set);
void rdmastat_set_lose(struct rdmastat_set *set);
void rdmastat_set_put(struct rdmastat_set *set);
void rdmastat_set_release_unlocks(struct rdmastat_set *set);

#endif
