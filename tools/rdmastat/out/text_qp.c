// SPDX-License-Identifier: GPL-2.0
/* QPs and their failures, for people. */
#include "model/causes.h"
#include "model/link.h"
#include "out/fields.h"
#include "out/text_qp.h"
#include "util/text.h"

#define MAX_MISHAPS	5

static void print_who(const struct record *record)
{
	print_field("owner", record_owner_name(record));
	print_unless_zero("pid", record->connection->pid);
	print_field("comm", record->connection->process);
}

static void print_peer(const struct connection *connection)
{
	print_field("peer", connection->peer_hidden ? "(hidden)" : connection->peer);
	if (connection->peer_lid && connection->has_gid_index)
		print_number("lid", connection->peer_lid);
	if (connection->peer)
		print_number("rqpn", connection->peer_qpn);
}

/* After its link. */
void text_print_qp(const struct record *qp)
{
	const struct connection *connection = qp->connection;

	print_number("lqpn", connection->qpn);
	print_field("type", qp_type_name(connection->type));
	if (connection->has_state)
		print_field("state", qp_state_name(connection->state));
	print_who(qp);
	print_peer(connection);
	if (connection->failed)
		print_field("FAILED", cause_of(connection->cause)->info.name);
	putchar('\n');
}

void text_print_mishaps(const struct record *owner)
{
	const struct mishap *mishap = owner->usage.mishaps;
	unsigned int left = 0, lines = 0;
	struct obstack arena;

	if (!owner->usage.failures)
		return;

	for (int i = 0; i < RDMASTAT_NUM_CAUSES; i++)
		left += owner->usage.failures[i];
	arena_init(&arena);
	for (; mishap && lines < MAX_MISHAPS; mishap = mishap->next, lines++) {
		print_paragraph("    ", 8, mishap_describe(&arena, mishap));
		left -= left < mishap->count ? left : mishap->count;
	}
	arena_free(&arena);
	if (left)
		printf("    %u %sQP%s failed, see \"rdmastat failures\"\n", left,
		       lines ? "more " : "", text_plural(left));
}

static void print_cause(const struct connection *connection)
{
	const struct cause *cause = cause_of(connection->cause);

	print_indent();
	if (!cause->info.group)
		print_field("cause unknown:", cause->words);
	else if (cause_is_status(connection->cause))
		print_formatted(cause->info.name, "(%u): %s", connection->cause, cause->words);
	else
		print_formatted(NULL, "%s: %s", cause->info.name, cause->words);
	if (connection->vendor_err)
		print_formatted(NULL, "(vendor error %#x)", connection->vendor_err);
	putchar('\n');

	if (connection->rose) {
		print_indent();
		print_field("counters that rose in its set:", connection->rose);
		putchar('\n');
	}
}

static void print_life(const struct connection *connection)
{
	uint64_t seconds = connection->age_ms / 1000;

	if (!connection->has_age)
		fputs("    it was made before rdmastat was loaded", stdout);
	else if (seconds < 120)
		printf("    it had lived %.1f s", connection->age_ms / 1000.0);
	else
		printf("    it had lived %ju h %ju min", seconds / 3600, seconds / 60 % 60);

	if (connection->acked == RDMASTAT_ACKED_NEVER)
		fputs(", and nothing was ever acknowledged", stdout);
	else if (connection->acked == RDMASTAT_ACKED_SOME)
		fputs(", and earlier requests were acknowledged", stdout);
	putchar('\n');
}

static void print_failure(struct obstack *arena, const struct record *failure)
{
	const struct connection *connection = failure->connection;

	print_link(failure->ifname, failure->key.port);
	print_time("time", connection->time);
	print_who(failure);
	print_break();
	print_number("lqpn", connection->qpn);
	print_field("type", qp_type_name(connection->type));
	print_field("local", connection->local);
	if (connection->has_gid_index)
		print_number("gid_index", connection->gid_index);
	print_peer(connection);
	putchar('\n');
	print_cause(connection);
	print_life(connection);
	if (connection->link_away)
		printf("    its link was away: %s\n",
		       link_describe_outage(arena, connection->link_away->link));
}

static const char *count_of(struct obstack *arena, const struct endpoint *endpoint)
{
	return arena_printf(arena, "%u connection%s of %u job%s", endpoint->connections,
			    text_plural(endpoint->connections), endpoint->jobs,
			    text_plural(endpoint->jobs));
}

static void print_peerless(const struct endpoints *endpoints)
{
	if (endpoints->peerless)
		printf("%u QP%s with no peer, or one that is hidden\n", endpoints->peerless,
		       text_plural(endpoints->peerless));
}

/* In a row of like failures, only the first says what to check. */
void text_print_failures(const struct failure_report *report)
{
	const struct endpoints *peers = &report->peers;
	bool one_peer = HASH_COUNT(peers->by_address) == 1 && !peers->peerless;
	const char *advice, *last_advice = NULL;

	for_each(const struct record, failure, report->failures) {
		print_failure(peers->arena, failure);
		advice = cause_advice(failure->connection);
		if (advice != last_advice)
			print_wrapped(advice);
		last_advice = advice;
	}

	if (report->failures)
		putchar('\n');
	for_each_endpoint(peer, peers) {
		print_begin(arena_printf(peers->arena, "%s%s", count_of(peers->arena, peer),
					 one_peer && peer->connections > 1 ? ", all" : ""));
		print_field("to", peer->address);
		putchar('\n');
	}
	print_peerless(peers);
}

void text_print_endpoints(const struct endpoints *endpoints)
{
	struct obstack *arena = endpoints->arena;

	for_each_endpoint(endpoint, endpoints)
		print_paragraph("", 4,
				arena_printf(arena, "%s%s%s: %s, with %u endpoint%s",
					     endpoint->address, endpoint->node ? " on " : "",
					     endpoint->node ?: "", count_of(arena, endpoint),
					     endpoint->others, text_plural(endpoint->others)));
	print_peerless(endpoints);
}
