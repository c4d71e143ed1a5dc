/* SPDX-License-Identifier: GPL-2.0 */
/* What the module says at one moment. All of it is in the sample's arena. */
#ifndef _RDMASTAT_MODEL_SAMPLE_H
#define _RDMASTAT_MODEL_SAMPLE_H

#include <time.h>

#include "model/catalog.h"
#include "util/memory.h"

#define OWNER_NAME_SIZE	32
#define IMPLICIT_MR	UINT64_MAX

/* A device has one of these for each name. */
struct counter {
	const char *name;
	/* NULL if the catalog lacks it. */
	const struct counter_info *info;
	/* Programs know its metric by the bare name, as it had no type at first. */
	bool untyped;
	UT_hash_handle hh;
};

struct value {
	const struct counter *counter;
	uint64_t total;
	/* Since the last sample, and that by the second. */
	uint64_t gain;
	double rate;
	bool has_rate;
	/* It has stopped at its ceiling, so it may have more. */
	bool saturated;
};

/* What an owner is known by, for all its life. What is not known is 0 or NULL. */
struct identity {
	/* An RDMASTAT_OWNER_* value. */
	uint32_t kind;
	uint64_t id;
	/* It has, or had, all of the device. */
	bool whole_port;
	bool exited;
	/* In milliseconds since 1970. */
	uint64_t started, ended;
	uint32_t former_inode;

	/* Of the process that made its first resource. */
	bool has_uid;
	uint32_t uid;
	const char *comm, *cgroup;

	const char *user, *module, *netns, *slurm_job, *unit;
	const char *pod_namespace, *pod, *pod_uid, *container, *container_id;
	/* Its @netns is only the inode. */
	bool nameless;
	/* The most telling of those. */
	const char *name;
};

/* Whose a record is. Beside the cookie, what is not known is 0 or NULL. */
struct owner {
	uint64_t cookie;
	/* 0 once the namespace has exited. */
	uint32_t inode;
	int pid;
	const char *netns;
	const char *comm;
	const char *cgroup;
	/* NULL with a module that knows only namespaces. */
	struct identity *identity;
};

enum record_kind {
	RECORD_PORT,
	RECORD_NETNS,
	RECORD_OWNER,
	RECORD_SET,
	RECORD_MR,
	RECORD_FLOW,
	RECORD_LINK,
	RECORD_QP,
	RECORD_FAILURE,
	NUM_RECORD_KINDS
};

/* What tells records of one kind apart, from sample to sample. It has no padding. */
struct record_key {
	uint64_t cookie;
	uint64_t id;
	uint32_t ifindex;
	uint32_t port;
};

/* The name of a family whose values are old. */
struct stale {
	const char *family;
	struct stale *next;
};

/* A QP, or its failure. What is not known is 0 or NULL. */
struct connection {
	uint32_t qpn, type;
	bool has_state, has_age, has_gid_index;
	uint32_t state, gid_index;
	uint64_t age_ms;
	int pid;
	const char *process;

	/* Each is an IP address, a GID or "lid:N". */
	const char *local, *peer;
	uint32_t peer_lid, peer_qpn;
	/* The reader may not know the peer. */
	bool peer_hidden;

	bool failed;
	/* RDMASTAT_CAUSE_* and RDMASTAT_ACKED_* values. */
	uint32_t cause, acked, vendor_err;
	/* The counters that rose, with commas between them. */
	const char *rose;
	/* In milliseconds since 1970. */
	uint64_t time;
	/* Its own link, if an outage of that may be why it failed. */
	const struct record *link_away;
};

/* So many QPs of one owner have failed in one way. The last to do so is @example. */
struct mishap {
	const struct connection *example;
	unsigned int count;
	struct mishap *next;
};

/* The cable of a port. What is not known is 0 or NULL. */
struct link {
	bool has_state;
	/* As in nldev. */
	uint32_t state, phys_state;
	uint32_t mbps;
	bool ethernet;
	/* It has been up, and the operator has not dismissed that it is not. */
	bool lost;
	/* Of its last outage, in milliseconds since the epoch, or 0. */
	uint64_t dropped_at, returned_at;
	const char *netdev, *pci;
};

struct record {
	enum record_kind kind;
	struct record_key key;
	const char *ifname;
	/* A port has none. */
	struct owner owner;
	struct stale *stale;
	struct value *values;
	size_t num_values;
	uint32_t qps;
	union {
		struct {
			uint32_t sets, uncounted_qps, lifespan_ms;
			uint64_t missed_binds;
			/* By cause, or NULL if it has had none. */
			uint32_t *failures;
			/* Those that are still on record, the commonest first. */
			struct mishap *mishaps;
		} usage;
		struct connection *connection;
		struct link *link;
		struct {
			uint64_t size;
		} mr;
		struct {
			/* The module lists only the first of many QPs. */
			uint32_t flows, num_qpns, *qpns;
		} flow;
	};
	struct record *prev, *next;
};

/* The counters that one query fills. */
struct family {
	const char *name;
	uint32_t port;
	/* An RDMASTAT_STATE_* value. */
	uint32_t state;
	int error;
	bool has_age, has_counts;
	uint64_t age_ms, commands, errors;
	struct family *next;
};

struct problem {
	const char *text;
	/* It is one of the hardware, and leaves the numbers right. */
	bool is_loss;
	struct problem *next;
};

/* How "owner-bytes" stands on a port. */
struct owner_bytes {
	uint32_t port;
	bool offered, on;
	/* Why it is not offered, or does not count though it is on. */
	const char *obstacle;
	uint32_t missed_qps;
	struct owner_bytes *next;
};

struct device {
	uint32_t ifindex;
	const char *ifname;
	/* 0 if the module is too old to tell. */
	uint32_t driver;
	struct counter *counters;
	uint32_t num_ports;
	/* It is exclusive to another namespace, where its name may be anyone's. */
	bool elsewhere;
	/* NULL if the module is not attached to it. */
	const char *provider;
	const char *declined;
	int decline_error;
	uint32_t faults;
	bool has_sets, has_missed_binds;
	uint32_t sets, max_sets, incomplete_netns, incomplete_jobs;
	uint64_t missed_binds;
	/* Of failures. @watch is an RDMASTAT_WATCH_* value. */
	bool has_watch;
	uint32_t watch, pending;
	uint64_t dropped, unchecked;
	bool ignores_direct;
	/* The longest that the module was unloaded, if a wrap may have been missed. */
	uint64_t gap_ms;
	/* Its PCI function or subfunction. The times are in milliseconds since 1970, or 0. */
	const char *function;
	/* It is a VF or a subfunction of an adapter in this machine. Only "doctor" finds out. */
	bool is_virtual;
	uint32_t resets;
	uint64_t reset_at, vanished_at;
	struct owner_bytes *owner_bytes;
	struct family *families;
	struct problem *problems;
	/* What it does not count, by design. */
	struct problem *notes;
	struct device *next;
};

/* Who is asking. */
struct caller {
	/* The module is new enough to know the rest, and owners other than namespaces. */
	bool known;
	bool sees_node, jobs_are_owners, has_cgroup2;
	uint32_t kind;
	uint64_t id;
};

struct sample {
	struct obstack arena;
	/* When the values were read. A dump that waits for some device ends much later. */
	double time;
	/* The same, by the calendar. */
	time_t date;
	/* Since the sample that the rates are against, or 0 if there are none. */
	double interval;
	struct caller caller;
	/* The module is new enough to tell of links, resets and raw values. */
	bool knows_links;
	struct record *records[NUM_RECORD_KINDS];
	struct device *devices;
};

#define for_each_value(item, holder) \
	for (__auto_type item = (holder)->values; \
	     (item) < (holder)->values + (holder)->num_values; (item)++)

struct sample *sample_new(void);
void sample_free(struct sample *sample);
struct device *sample_find_device(const struct sample *sample, uint32_t ifindex);
double sample_lifespan(const struct sample *sample);
const struct counter *sample_counter(struct sample *sample, struct device *device,
				     const char *name);
struct device *sample_device(struct sample *sample, uint32_t ifindex, const char *ifname);
void sample_sort_mrs(struct sample *sample);
void sample_add_value(struct sample *sample, struct record *record, const char *name,
		      uint64_t total, bool saturated);
const struct record *sample_find(const struct sample *sample, enum record_kind kind,
				 const struct record_key *key);

struct problem *problem_add(struct obstack *arena, struct problem **list, const char *text);
bool counter_is(const struct counter *counter, enum counter_kind kind);
const char *counter_rate_unit(const struct counter *counter);
const char *owner_netns_name(char text[OWNER_NAME_SIZE], const struct owner *owner);
const char *owner_kind_name(const struct identity *identity);
bool owner_is_job(const struct identity *identity);
struct record *sample_select(struct sample *sample, enum record_kind kind,
			     bool (*wants)(const void *context, const struct record *record),
			     const void *context);
struct record_key owner_key_of(const struct record *record);
const char *record_owner_name(const struct record *record);
bool records_share_port(const struct record *a, const struct record *b);
bool record_is_hosts(const struct record *record);
bool record_is_over(const struct record *record);
bool record_has_moved(const struct record *record);
const struct value *record_value(const struct record *record, const char *name, size_t position);

#endif
