/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_LINK_H
#define _RDMASTAT_MODEL_LINK_H

#include "../ib/pma.h"
#include "../lib/walk.h"
#include "base.h"

/* The standard ones, and then those of &enum rdmastat_ethernet. */
#define RDMASTAT_LINK_COUNTERS	(RDMASTAT_NUM_PMA + RDMASTAT_NUM_ETHERNET)

/* Those of the counters, and then those of the state. */
#define RDMASTAT_LINK_FILES	(RDMASTAT_NUM_PMA + 3)

/* A link's queries. A set of them is a mask. */
enum rdmastat_link_part {
	RDMASTAT_LINK_STATE,
	RDMASTAT_LINK_ERRORS,
	RDMASTAT_LINK_TRAFFIC,
	RDMASTAT_LINK_ETHERNET,
	RDMASTAT_LINK_PARTS
};

/**
 * struct rdmastat_link_query - the query of one part of a link
 * @query: Itself.
 * @stats: Its record.
 * @link: The link.
 * @answered: It has been.
 * @refusals: Until then, how often it was refused. The port may well lack that part.
 */
struct rdmastat_link_query {
	struct rdmastat_query query;
	struct rdmastat_query_stats stats;
	struct rdmastat_link *link;
	bool answered;
	unsigned int refusals;
};

/* As in &struct ib_port_attr. */
struct rdmastat_link_state {
	u8 state;
	u8 phys_state;
	u8 width;
	u16 speed;
};

/**
 * struct rdmastat_link_history - what outlasts a move, a reset and an upgrade
 * @raw: The counters' last values.
 * @cleared: What they had whenever they were cleared.
 * @known: Which of @raw have been read.
 * @dropped_at: The real time at which the port last ceased to be active, or 0.
 * @returned_at: When it was active again, or 0.
 * @was_active: The port has been seen so.
 * @dismissed: The operator knows that it is not any more.
 */
struct rdmastat_link_history {
	u64 raw[RDMASTAT_LINK_COUNTERS];
	u64 cleared[RDMASTAT_LINK_COUNTERS];
	u32 known;
	ktime_t dropped_at;
	ktime_t returned_at;
	bool was_active;
	bool dismissed;
};

/**
 * struct rdmastat_link - the cable of a port, under base->lock
 * @base: Its device.
 * @port: Its number.
 * @queries: By part.
 * @state: Known once its query has been answered.
 * @up: It is active, by its events. @state is only as new as the last read.
 * @changed_at: When @up last changed.
 * @history: Its counters.
 * @saturated: Which of those have stopped at their ceiling.
 * @pma_capabilities: For the query of its traffic alone.
 * @files_lock: Lets in one reader of its files at a time. It protects @walks alone.
 * @walks: Those readers.
 * @stock_files: ib_core's attributes, while we answer for their files.
 * @has_folder: The "counters" folder is ours, as ib_core has made none.
 */
struct rdmastat_link {
	struct rdmastat_base *base;
	u32 port;
	struct rdmastat_link_query queries[RDMASTAT_LINK_PARTS];
	struct rdmastat_link_state state;
	bool up;
	ktime_t changed_at;
	struct rdmastat_link_history history;
	u32 saturated;
	__be16 pma_capabilities;

	struct mutex files_lock; /* see above */
	struct rdmastat_walks walks;
	struct ib_port_attribute *stock_files[RDMASTAT_LINK_FILES];
	bool has_folder;
};

extern const struct rdma_stat_desc rdmastat_link_descs[RDMASTAT_LINK_COUNTERS];
extern const char * const rdmastat_link_part_names[RDMASTAT_LINK_PARTS];

void rdmastat_link_init(struct rdmastat_link *link, struct rdmastat_base *base, u32 port);
unsigned int rdmastat_link_lane_mbps(u16 speed, const char **name);

/* These are called with base->lock held. */
unsigned long rdmastat_link_parts(const struct rdmastat_link *link);
void rdmastat_link_add_queries(struct rdmastat_link *link, unsigned long parts,
			       struct rdmastat_refresh *refresh);
void rdmastat_link_prime(struct rdmastat_link *link);
void rdmastat_link_note_up(struct rdmastat_link *link);
void rdmastat_link_note_down(struct rdmastat_link *link);
bool rdmastat_link_is_lost(const struct rdmastat_link *link);

static inline enum rdmastat_link_part rdmastat_link_part_of(unsigned int counter)
{
	if (counter >= RDMASTAT_NUM_PMA)
		return RDMASTAT_LINK_ETHERNET;
	return counter >= RDMASTAT_PMA_TRAFFIC ? RDMASTAT_LINK_TRAFFIC : RDMASTAT_LINK_ERRORS;
}

static inline u64 rdmastat_link_total(const struct rdmastat_link *link, unsigned int counter)
{
	return link->history.cleared[counter] + link->history.raw[counter];
}

#endif
