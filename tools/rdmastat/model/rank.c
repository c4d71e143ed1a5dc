// SPDX-License-Identifier: GPL-2.0
#include <uapi/rdmastat.h>

#include "model/rank.h"

const char * const view_names[NUM_VIEWS] = { "port", "container", "process", "mr", "owner" };

static const enum sum sum_of_role[NUM_ROLES] = {
	[ROLE_TX_BYTES] = SUM_TX,
	[ROLE_RX_BYTES] = SUM_RX,
	[ROLE_TX_PACKETS] = SUM_PACKETS,
	[ROLE_RX_PACKETS] = SUM_PACKETS,
	[ROLE_FAULTS] = SUM_FAULTS,
	[ROLE_INVALIDATIONS] = SUM_INVALIDATIONS,
	[ROLE_PREFETCHES] = SUM_PREFETCHES,
	[ROLE_TX_BYTES_PART] = SUM_TX,
	[ROLE_RX_BYTES_PART] = SUM_RX,
	[ROLE_TX_PACKETS_PART] = SUM_PACKETS,
	[ROLE_RX_PACKETS_PART] = SUM_PACKETS,
};

/* The kinds of record that a sample for @view needs, as a mask. */
unsigned int view_records(enum view view)
{
	static const unsigned int kinds[NUM_VIEWS] = {
		[VIEW_PORT] = BIT(RECORD_PORT) | BIT(RECORD_LINK),
		[VIEW_CONTAINER] = BIT(RECORD_PORT) | BIT(RECORD_LINK) | BIT(RECORD_OWNER),
		[VIEW_PROCESS] = BIT(RECORD_PORT) | BIT(RECORD_SET) | BIT(RECORD_MR),
		[VIEW_MR] = BIT(RECORD_MR),
		[VIEW_OWNER] = BIT(RECORD_PORT) | BIT(RECORD_LINK) | BIT(RECORD_OWNER),
	};

	return kinds[view];
}

static const char *name_owner(struct obstack *arena, const struct identity *identity)
{
	const char *state = identity->exited ? " exited" : "";

	if (identity->comm)
		return arena_printf(arena, "%s (%s)%s", identity->name, identity->comm, state);
	return arena_printf(arena, "%s%s", identity->name, state);
}

static const char *name_row(struct obstack *arena, const struct row *row, enum view view)
{
	const struct owner *owner = row->owner;
	char text[OWNER_NAME_SIZE];
	const char *netns, *pid;

	if (!owner)
		return view == VIEW_PORT ? row->link : "(host or unattributed)";

	if (view == VIEW_OWNER && owner->identity)
		return name_owner(arena, owner->identity);

	netns = owner_netns_name(text, owner);
	pid = owner->pid ? arena_printf(arena, "%d", owner->pid) : "";
	if (view == VIEW_MR)
		return arena_printf(arena, "mrn %ju %s %s", row->key.id, owner->comm ?: "", pid);
	if (view == VIEW_PROCESS && owner->pid)
		return arena_printf(arena, "%s %s", owner->comm ?: "", pid);
	if (view == VIEW_PROCESS)
		return arena_printf(arena, "(any in %s)", netns);
	if (owner->comm)
		return arena_printf(arena, "%s (%s)", netns, owner->comm);
	return arena_printf(arena, "%s", netns);
}

/* The row of @owner, who is @record's or NULL. */
static struct row *row_for(struct obstack *arena, struct ranking *ranking,
			   const struct record *record, const struct owner *owner)
{
	struct record_key key = record->key;
	struct row *row;

	if (ranking->view == VIEW_PROCESS) {
		key.port = 0;
		key.id = record->owner.pid;
	}
	if (!owner) {
		key.cookie = 0;
		key.id = 0;
	}
	HASH_FIND(hh, ranking->by_key, &key, sizeof(key), row);
	if (row)
		return row;

	row = arena_new(arena, struct row);
	row->key = key;
	row->record = record;
	row->owner = owner;
	row->link = key.port ? arena_printf(arena, "%s/%u", record->ifname, key.port) :
			       record->ifname;
	row->who = name_row(arena, row, ranking->view);
	HASH_ADD(hh, ranking->by_key, key, sizeof(key), row);
	return row;
}

static void add_rate(struct obstack *arena, struct row *row, const struct value *value)
{
	struct rate *rate;

	LL_SEARCH_SCALAR(row->rates, rate, counter, value->counter);
	if (!rate) {
		rate = arena_new(arena, struct rate);
		rate->counter = value->counter;
		LL_APPEND(row->rates, rate);
	}
	rate->rate += value->rate;
}

/* Without the counters that @except has, if there is one. */
static void add_record(struct obstack *arena, struct row *row, const struct record *record,
		       const struct record *except)
{
	for_each_value(value, record)
		if (value->has_rate && !(except && record_value(except, value->counter->name, 0)))
			add_rate(arena, row, value);
	if (!row->stale)
		row->stale = record->stale;
	if (!row->mishaps && record->kind == RECORD_OWNER)
		row->mishaps = record->usage.mishaps;
}

static void subtract_record(struct row *row, const struct record *record)
{
	struct rate *rate;

	for_each_value(value, record) {
		LL_SEARCH_SCALAR(row->rates, rate, counter, value->counter);
		if (rate && value->has_rate)
			rate->others += value->rate;
	}
}

static bool has_rates(const struct record *record)
{
	for_each_value(value, record)
		if (value->has_rate)
			return true;
	return false;
}

/* The record of what no other owner has of @port, if the module has sent one. */
static const struct record *host_of(const struct sample *sample, const struct record *port)
{
	for_each(const struct record, record, sample->records[RECORD_OWNER])
		if (records_share_port(record, port) && record->owner.identity->whole_port &&
		    !record->owner.identity->exited)
			return record;
	return NULL;
}

/* To the view of containers, all in the reader's own namespace is the host's. */
static bool has_own_row(const struct sample *sample, const struct record *part, enum view view)
{
	const struct identity *identity = part->owner.identity;

	if (part->kind != RECORD_OWNER)
		return true;
	if (view == VIEW_OWNER)
		return identity->kind != RDMASTAT_OWNER_HOST;
	return identity->kind == RDMASTAT_OWNER_NETNS &&
	       (!identity->whole_port || sample->caller.sees_node);
}

/* A link's traffic is all its owners', so only a view of ports has it. */
static void add_link(struct obstack *arena, struct row *row, const struct record *link,
		     const struct record *port, enum view view)
{
	row->cable = link;
	row->stale = row->stale ?: link->stale;
	for_each_value(value, link)
		if (value->has_rate && !record_value(port, value->counter->name, 0) &&
		    (view == VIEW_PORT || !counter_is(value->counter, KIND_TRAFFIC)))
			add_rate(arena, row, value);
}

static void add_port(struct sample *sample, struct ranking *ranking, const struct record *port)
{
	bool by_owner = ranking->view == VIEW_CONTAINER || ranking->view == VIEW_OWNER;
	const struct record *host = by_owner ? host_of(sample, port) : NULL;
	const struct record *link = sample_find(sample, RECORD_LINK, &port->key);
	struct row *row = row_for(&sample->arena, ranking, port, NULL);

	row->counted = host;
	add_record(&sample->arena, row, port, host);
	if (link)
		add_link(&sample->arena, row, link, port, ranking->view);
}

static void add_part(struct sample *sample, struct ranking *ranking, const struct record *part)
{
	struct row *rest = row_for(&sample->arena, ranking, part, NULL);
	struct obstack *arena = &sample->arena;

	if (!has_own_row(sample, part, ranking->view)) {
		add_record(arena, rest, part, NULL);
		return;
	}
	add_record(arena, row_for(arena, ranking, part, &part->owner), part, NULL);
	if (!rest->counted)
		subtract_record(rest, part);
}

static void make_rows(struct sample *sample, struct ranking *ranking)
{
	enum record_kind parts = sample->caller.known ? RECORD_OWNER : RECORD_NETNS;
	struct obstack *arena = &sample->arena;

	if (ranking->view != VIEW_CONTAINER && ranking->view != VIEW_OWNER)
		parts = RECORD_SET;

	for_each(const struct record, port, sample->records[RECORD_PORT])
		if (ranking->view == VIEW_PORT || port->key.port)
			add_port(sample, ranking, port);
	for_each(const struct record, part, sample->records[parts])
		add_part(sample, ranking, part);
	for_each(const struct record, mr, sample->records[RECORD_MR])
		if (has_rates(mr))
			add_record(arena, row_for(arena, ranking, mr, &mr->owner), mr, NULL);
}

static void add_to_sum(struct row *row, enum sum sum, double rate)
{
	row->sums[sum] += rate;
	row->has_sums |= BIT(sum);
}

/* Time cannot be added to events, and a busy link always waits a little. */
static bool counts_congestion(const struct counter *counter)
{
	return counter_is(counter, KIND_CONGESTION) && counter->info->unit != UNIT_TICKS &&
	       counter->info->unit != UNIT_MICROSECONDS;
}

static void add_up(struct row *row)
{
	const struct rate *by_role[NUM_ROLES] = {};
	unsigned int has_totals;

	for_each(const struct rate, rate, row->rates) {
		const struct counter_info *info = rate->counter->info;

		if (!info)
			continue;
		if (info->kind == KIND_ERROR)
			add_to_sum(row, SUM_ERRORS, rate->rate);
		else if (counts_congestion(rate->counter))
			add_to_sum(row, SUM_CONGESTION, rate->rate);
		/* Totals of one role count the same thing: the catalog's first stands for all. */
		if (!by_role[info->role] || info < by_role[info->role]->counter->info)
			by_role[info->role] = rate;
	}
	for (int role = ROLE_NONE + 1; role < ROLE_FIRST_PART; role++)
		if (by_role[role])
			add_to_sum(row, sum_of_role[role], by_role[role]->rate);

	has_totals = row->has_sums;
	for_each(const struct rate, rate, row->rates) {
		const struct counter_info *info = rate->counter->info;
		enum counter_role role = info ? info->role : ROLE_NONE;

		if (role >= ROLE_FIRST_PART && !(has_totals & BIT(sum_of_role[role])))
			add_to_sum(row, sum_of_role[role], rate->rate);
	}
}

/* Errors say more than congestion, and that more than traffic. */
static int weight(const struct counter *counter)
{
	if (counter_is(counter, KIND_ERROR) ||
	    (counter->info && counter->info->role == ROLE_FAULTS))
		return 3;
	return counts_congestion(counter) ? 2 : 1;
}

static const struct rate *most_telling(const struct row *row)
{
	const struct rate *best = NULL;

	for_each(const struct rate, rate, row->rates) {
		int heavier = best ? weight(rate->counter) - weight(best->counter) : 1;

		if (rate->rate >= MIN_RATE &&
		    (heavier > 0 || (!heavier && rate->rate > best->rate)))
			best = rate;
	}
	return best;
}

static void extend(struct history *history, double value)
{
	if (history->length == HISTORY_LENGTH)
		memmove(history->values, history->values + 1, --history->length * sizeof(value));
	history->values[history->length++] = value;
	history->sum = 0;
	for (int i = 0; i < history->length; i++)
		history->sum += history->values[i];
}

/*
 * Sets are read after their port, so they may have counted what the port shows only next
 * time. That is carried over, lest it then be taken for the host's.
 */
static void settle(struct row *row, const struct row *before, double interval)
{
	for_each(struct rate, rate, row->rates) {
		double rest = rate->rate - rate->others;

		for_each(const struct rate, last, before ? before->rates : NULL)
			if (last->overdrawn && !strcmp(last->counter->name, rate->counter->name))
				rest -= last->overdrawn / interval;
		rate->rate = rest > 0 ? rest : 0;
		if (rest < 0)
			rate->overdrawn = (-rest < rate->others ? -rest : rate->others) * interval;
	}
}

static void summarise(struct row *row, const struct row *before)
{
	const struct rate *mostly = most_telling(row);
	double traffic = mostly ? mostly->rate : 0;

	add_up(row);
	row->mostly = mostly ? mostly->counter : NULL;

	if (before) {
		row->trouble = before->trouble;
		row->traffic = before->traffic;
	}
	extend(&row->trouble, row->sums[SUM_ERRORS] + row->sums[SUM_FAULTS]);
	extend(&row->traffic, row->has_sums & BIT(SUM_PACKETS) ? row->sums[SUM_PACKETS] : traffic);
}

static bool has_lost_link(const struct row *row)
{
	return row->cable && row->cable->link->lost;
}

/* A row stays above the quiet ones for as long as its trouble is in its history. */
static int worst_first(const void *first, const void *second)
{
	const struct row *a = *(struct row * const *)first, *b = *(struct row * const *)second;

	return compare(has_lost_link(b), has_lost_link(a)) ?:
	       compare(b->sums[SUM_ERRORS], a->sums[SUM_ERRORS]) ?:
	       compare(b->sums[SUM_FAULTS], a->sums[SUM_FAULTS]) ?:
	       compare(b->trouble.sum, a->trouble.sum) ?:
	       compare(b->sums[SUM_CONGESTION], a->sums[SUM_CONGESTION]) ?:
	       compare(b->traffic.sum, a->traffic.sum) ?:
	       compare(a->key.ifindex, b->key.ifindex) ?: compare(a->key.port, b->key.port) ?:
	       compare(a->key.cookie, b->key.cookie) ?: compare(a->key.id, b->key.id);
}

static bool offers_bytes(const struct sample *sample)
{
	for_each(const struct device, device, sample->devices)
		for_each(const struct owner_bytes, bytes, device->owner_bytes)
			if (bytes->offered && !bytes->on)
				return true;
	return false;
}

static const char *hint(const struct sample *sample, const struct ranking *ranking)
{
	if (ranking->view == VIEW_MR && !ranking->num_rows)
		return "No MR is paged on demand.";
	if ((ranking->view == VIEW_OWNER || ranking->view == VIEW_CONTAINER) &&
	    offers_bytes(sample))
		return "For bytes: put \"* owner-bytes on\" in /etc/rdmastat.conf; rdmastat apply";
	if (ranking->view != VIEW_PROCESS)
		return NULL;

	for_each(const struct record, set, sample->records[RECORD_SET])
		if (set->owner.pid)
			return NULL;
	return "For QPs by process: rdma stat qp set link DEV/PORT auto pid on";
}

/* @sample has rates, and the records of view_records(). @previous may be NULL. */
struct ranking *rank(struct sample *sample, enum view view, const struct ranking *previous)
{
	struct ranking *ranking = arena_new(&sample->arena, struct ranking);

	ranking->view = view;
	make_rows(sample, ranking);
	ranking->rows = arena_zalloc(&sample->arena,
				     HASH_COUNT(ranking->by_key) * sizeof(*ranking->rows));
	for (struct row *row = ranking->by_key; row; row = row->hh.next) {
		const struct row *before = NULL;

		if (previous)
			HASH_FIND(hh, previous->by_key, &row->key, sizeof(row->key), before);
		settle(row, before, sample->interval);
		summarise(row, before);
		/* One that has ended stays for as long as there is something to see. */
		if (!row->owner || !record_is_over(row->record) || row->mostly ||
		    row->trouble.sum || row->mishaps)
			ranking->rows[ranking->num_rows++] = row;
	}
	qsort(ranking->rows, ranking->num_rows, sizeof(*ranking->rows), worst_first);
	ranking->hint = hint(sample, ranking);
	return ranking;
}

/* Before its sample is freed. */
void ranking_free(struct ranking *ranking)
{
	if (ranking)
		HASH_CLEAR(hh, ranking->by_key);
}

/* Of the row with @key, or 0 if there is none. */
size_t ranking_position(const struct ranking *ranking, const struct record_key *key)
{
	for (size_t i = 0; i < ranking->num_rows; i++)
		if (!memcmp(&ranking->rows[i]->key, key, sizeof(*key)))
			return i;
	return 0;
}
