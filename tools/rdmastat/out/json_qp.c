// SPDX-License-Identifier: GPL-2.0
/* QPs and their failures, as JSON. */
#include "model/causes.h"
#include "out/json_qp.h"

static void add_peer(struct json_object *object, const struct connection *connection)
{
	add_text(object, "local", connection->local);
	if (connection->has_gid_index)
		add_number(object, "gid_index", connection->gid_index);
	add_text(object, "peer", connection->peer);
	if (connection->peer_lid)
		add_number(object, "peer_lid", connection->peer_lid);
	if (connection->peer)
		add_number(object, "rqpn", connection->peer_qpn);
	if (connection->peer_hidden)
		add(object, "peer_hidden", json_object_new_boolean(true));
}

void json_add_connection(struct json_object *object, const struct record *record)
{
	const struct connection *connection = record->connection;

	add_device(object, record->key.ifindex, record->ifname);
	if (record->key.port)
		add_number(object, "port", record->key.port);
	add_number(object, "lqpn", connection->qpn);
	add_text(object, "type", qp_type_name(connection->type));
	if (connection->has_state)
		add_text(object, "state", qp_state_name(connection->state));
	add_text(object, "owner", record_owner_name(record));
	add_text(object, "kind", owner_kind_name(record->owner.identity));
	if (connection->pid)
		add_number(object, "pid", connection->pid);
	add_text(object, "comm", connection->process);
	if (connection->has_age)
		add_real(object, "age", connection->age_ms / 1000.0);
	add_peer(object, connection);
	if (connection->failed)
		add_text(object, "cause", cause_of(connection->cause)->info.name);
}

void json_add_mishaps(struct json_object *object, const struct record *owner)
{
	struct json_object *counts, *list, *entry;

	if (!owner->usage.failures)
		return;

	counts = add(object, "qp_failures", json_object_new_object());
	for (int i = 0; i < RDMASTAT_NUM_CAUSES; i++)
		if (owner->usage.failures[i])
			add_number(counts, cause_of(i)->info.name, owner->usage.failures[i]);

	list = add(object, "failures", json_object_new_array());
	for_each(const struct mishap, mishap, owner->usage.mishaps) {
		entry = append(list, json_object_new_object());
		add_text(entry, "cause", cause_of(mishap->example->cause)->info.name);
		add_text(entry, "peer", mishap->example->peer);
		add_number(entry, "connections", mishap->count);
	}
}

static struct json_object *new_failure(const struct record *failure)
{
	const struct connection *connection = failure->connection;
	struct json_object *object = json_object_new_object();

	add_real(object, "time", connection->time / 1000.0);
	add_number(object, "serial", failure->key.id);
	json_add_connection(object, failure);
	if (cause_is_status(connection->cause))
		add_number(object, "status", connection->cause);
	add_text(object, "reason", cause_of(connection->cause)->words);
	if (connection->vendor_err)
		add_number(object, "vendor_err", connection->vendor_err);
	add_text(object, "rose", connection->rose);
	add_text(object, "acked", acked_name(connection->acked));
	if (connection->link_away)
		add_real(object, "link_drop", connection->link_away->link->dropped_at / 1000.0);
	add_text(object, "check", cause_advice(connection));
	return object;
}

static struct json_object *new_endpoint(const struct endpoint *endpoint, const char *key)
{
	struct json_object *object = json_object_new_object();

	add_text(object, key, endpoint->address);
	add_text(object, "node", endpoint->node);
	add_number(object, "connections", endpoint->connections);
	add_number(object, "jobs", endpoint->jobs);
	return object;
}

/* A line for each failure and each peer, since pdsh cannot carry a very long one. */
void json_print_failures(const struct failure_report *report)
{
	printf("{\"%s\":%d,\"node\":", REPORT_FORMAT_KEY, REPORT_FORMAT);
	print_inline(json_object_new_string(report->node));
	fputs(",\"incomplete\":", stdout);
	print_inline(new_texts(report->caveats));
	fputs(",\"failures\":[", stdout);
	for_each(const struct record, failure, report->failures) {
		fputs(failure == report->failures ? "\n" : ",\n", stdout);
		print_inline(new_failure(failure));
	}
	fputs("],\"peers\":[", stdout);
	for_each_endpoint(peer, &report->peers) {
		fputs(peer->hh.prev ? ",\n" : "\n", stdout);
		print_inline(new_endpoint(peer, "peer"));
	}
	puts("]}");
}

void json_print_endpoints(const struct endpoints *endpoints)
{
	struct json_object *array = json_object_new_array();

	for_each_endpoint(endpoint, endpoints)
		add_number(append(array, new_endpoint(endpoint, "endpoint")), "others",
			   endpoint->others);
	print(array);
}
