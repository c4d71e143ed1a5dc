// SPDX-License-Identifier: GPL-2.0
/* QPs and their failures, for people. */
#include "model/causes.h"
#include "out/fields.h"
#include "out/text_qp.h"
#include "util/text.h"

#define MAX_MISHAPS	5

static const char *plural(unsigned int count)
{
	return count == 1 ? "" : "s";
}

static void print_who(const struct record *record)
{
	print_field("owner", record_owner_name(record));
	if (record->connection->pid)
		print_number("pid", record->connection->pid);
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
		printf("    %s\n", mishap_describe(&arena, mishap));
		left -= left < mishap->count ? left : mishap->count;
	}
	arena_free(&arena);
	if (left)
		printf("    %u %sQP%s failed, see \"rdmastat failures\"\n", left,
		       lines ? "more " : "", plural(left));
}

static void print_cause(const struct connection *connection)
{
	const struct cause *cause = cause_of(connection->cause);

	if (!cause->info.group)
		printf("    cause unknown: %s", cause->words);
	else if (cause_is_status(connection->cause))
		printf("    %s (%u): %s", cause->info.name, connection->cause, cause->words);
	else
		printf("    %s: %s", cause->info.name, cause->words);
	if (connection->vendor_err)
		printf(", vendor error %#x", connection->vendor_err);
	putchar('\n');

	if (connection->rose) {
		fputs("   ", stdout);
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

static void print_failure(const struct record *failure)
{
	const struct connection *connection = failure->connection;

	print_link(failure->ifname, failure->key.port);
	print_time("time", connection->time);
	print_who(failure);
	fputs("\n   ", stdout);
	print_number("lqpn", connection->qpn);
	print_field("type", qp_type_name(connection->type));
	print_field("local", connection->local);
	if (connection->has_gid_index)
		print_number("gid_index", connection->gid_index);
	print_peer(connection);
	putchar('\n');
	print_cause(connection);
	print_life(connection);
}

static void print_count(const struct endpoint *endpoint)
{
	printf("%u connection%s of %u job%s", endpoint->connections, plural(endpoint->connections),
	       endpoint->jobs, plural(endpoint->jobs));
}

static void print_peerless(const struct endpoints *endpoints)
{
	if (endpoints->peerless)
		printf("%u QP%s with no peer, or one that is hidden\n", endpoints->peerless,
		       plural(endpoints->peerless));
}

/* In a row of like failures, only the first says what to check. */
void text_print_failures(const struct failure_report *report)
{
	const struct endpoints *peers = &report->peers;
	bool one_peer = HASH_COUNT(peers->by_address) == 1 && !peers->peerless;
	const char *advice, *last_advice = NULL;

	for_each(const struct record, failure, report->failures) {
		print_failure(failure);
		advice = cause_advice(failure->connection->cause, failure->connection->acked);
		if (advice != last_advice)
			print_wrapped(advice);
		last_advice = advice;
	}

	if (report->failures)
		putchar('\n');
	for_each_endpoint(peer, peers) {
		print_count(peer);
		printf("%s to %s\n", one_peer && peer->connections > 1 ? ", all" : "",
		       peer->address);
	}
	print_peerless(peers);
}

void text_print_endpoints(const struct endpoints *endpoints)
{
	for_each_endpoint(endpoint, endpoints) {
		text_put_harmless(endpoint->address, stdout);
		print_field("on", endpoint->node);
		fputs(": ", stdout);
		print_count(endpoint);
		printf(", with %u endpoint%s\n", endpoint->others, plural(endpoint->others));
	}
	print_peerless(endpoints);
}
