// SPDX-License-Identifier: GPL-2.0
/* JSON: an array of objects, on one line. */
#include <uapi/rdmastat.h>

#include "model/health.h"
#include "model/link.h"
#include "model/names.h"
#include "out/json.h"
#include "out/json_doctor.h"
#include "out/json_qp.h"
#include "out/json_trial.h"
#include "out/json_value.h"

static void add_netns(struct json_object *object, const struct owner *owner)
{
	add_number(object, "cookie", owner->cookie);
	add_text(object, "netns", owner->netns);
	if (owner->inode)
		add_number(object, "inode", owner->inode);
}

static void add_process(struct json_object *object, const struct owner *owner)
{
	if (owner->pid)
		add_number(object, "pid", owner->pid);
	add_text(object, "comm", owner->comm);
	add_text(object, "cgroup", owner->cgroup);
}

static void add_owner_name(struct json_object *object, const struct identity *identity)
{
	if (!identity)
		return;
	add_text(object, "owner", identity->name);
	add_text(object, "kind", owner_kind_name(identity));
}

static void add_identity(struct json_object *object, const struct owner *owner)
{
	const struct identity *identity = owner->identity;
	struct name names[MAX_NAMES];

	add_owner_name(object, identity);
	add_number(object, "id", identity->id);
	add(object, "exited", json_object_new_boolean(identity->exited));
	add_real(object, "start", identity->started / 1000.0);
	if (identity->exited)
		add_real(object, "end", identity->ended / 1000.0);
	if (identity->kind == RDMASTAT_OWNER_NETNS) {
		add_netns(object, owner);
		if (owner->pid)
			add_number(object, "pid", owner->pid);
	}
	if (identity->has_uid)
		add_number(object, "uid", identity->uid);
	for (size_t i = 0, num = names_list(identity, names); i < num; i++)
		add_text(object, names[i].key, names[i].value);
}

static void add_totals(struct json_object *object, const struct record *record)
{
	for_each_value(value, record)
		add_number(object, value->counter->name, value->total);
}

static void add_stale(struct json_object *object, const struct stale *families)
{
	struct json_object *array = families ? add(object, "stale", json_object_new_array()) : NULL;

	for_each(const struct stale, stale, families)
		append(array, json_object_new_string(stale->family));
}

/* Where any driver may name the counters, they are an object of their own. */
static void add_port_or_usage(struct json_object *object, const struct record *record)
{
	add_totals(add(object, "counters", json_object_new_object()), record);
	add_device(object, record->key.ifindex, record->ifname);
	if (record->kind == RECORD_PORT) {
		add_number(object, "port", record->key.port);
		return;
	}
	if (record->kind == RECORD_OWNER) {
		add_identity(object, &record->owner);
	} else {
		add_netns(object, &record->owner);
		add_process(object, &record->owner);
	}
	add_number(object, "port", record->key.port);
	add_number(object, "sets", record->usage.sets);
	add_number(object, "qps", record->qps);
	add_number(object, "uncounted_qps", record->usage.uncounted_qps);
	add_number(object, "missed_binds", record->usage.missed_binds);
	json_add_mishaps(object, record);
}

static void add_mr(struct json_object *object, const struct record *record)
{
	add_device(object, record->key.ifindex, record->ifname);
	add_netns(object, &record->owner);
	add_number(object, "mrn", record->key.id);
	add_process(object, &record->owner);
	add_owner_name(object, record->owner.identity);
	add_number(object, "size", record->mr.size);
	add_totals(object, record);
}

static void add_flow(struct json_object *object, const struct record *record)
{
	struct json_object *qpns = add(object, "lqpn", json_object_new_array());

	for (uint32_t i = 0; i < record->flow.num_qpns; i++)
		append(qpns, json_object_new_uint64(record->flow.qpns[i]));
	add_device(object, record->key.ifindex, record->ifname);
	add_netns(object, &record->owner);
	add_number(object, "id", record->key.id);
	add_process(object, &record->owner);
	add_owner_name(object, record->owner.identity);
	add_number(object, "flows", record->flow.flows);
	add_number(object, "qps", record->qps);
	add_totals(object, record);
}

static void add_saturated(struct json_object *object, const struct record *link)
{
	struct json_object *names = NULL;

	for_each_value(value, link) {
		if (!value->saturated)
			continue;
		names = names ?: add(object, "saturated", json_object_new_array());
		append(names, json_object_new_string(value->counter->name));
	}
}

static void add_link(struct json_object *object, const struct record *record)
{
	const struct link *link = record->link;

	add_device(object, record->key.ifindex, record->ifname);
	add_number(object, "port", record->key.port);
	add_text(object, "state", link_state_name(link));
	add_text(object, "physical_state", link_phys_state_name(link));
	add(object, "lost", json_object_new_boolean(link->lost));
	if (link->dropped_at)
		add_real(object, "last_drop", link->dropped_at / 1000.0);
	if (link->returned_at)
		add_real(object, "last_return", link->returned_at / 1000.0);
	if (link_has_rate(link))
		add_number(object, "rate", link->mbps * 1000000ULL);
	add_text(object, "link_layer", link_layer_name(link));
	add_text(object, "netdev", link->netdev);
	add_text(object, "pci", link->pci);
	add_totals(add(object, "counters", json_object_new_object()), record);
	add_saturated(object, record);
}

static struct json_object *append_record(struct json_object *array, const struct record *record)
{
	struct json_object *object = append(array, json_object_new_object());

	if (record->kind == RECORD_MR)
		add_mr(object, record);
	else if (record->kind == RECORD_FLOW)
		add_flow(object, record);
	else if (record->kind == RECORD_LINK)
		add_link(object, record);
	else if (record->kind == RECORD_QP)
		json_add_connection(object, record);
	else
		add_port_or_usage(object, record);
	add_stale(object, record->stale);
	return object;
}

static void print_records(const struct record *records, bool zeros)
{
	struct json_object *array = json_object_new_array();

	for_each(const struct record, record, records)
		append_record(array, record);
	print(array);
}

static void add_rates(struct json_object *object, const struct record *record)
{
	struct json_object *rates = add(object, "rates", json_object_new_object());

	for_each_value(value, record)
		if (value->has_rate)
			add_real(rates, value->counter->name, value->rate);
}

static void print_links(const struct record *links, bool zeros)
{
	struct json_object *array = json_object_new_array();

	for_each(const struct record, link, links)
		add_rates(append_record(array, link), link);
	print(array);
}

static void print_rates(const struct record *records, double interval, time_t time, bool zeros)
{
	struct json_object *array = json_object_new_array();

	for_each(const struct record, record, records) {
		struct json_object *object = append_record(array, record);

		add_rates(object, record);
		add_real(object, "interval", interval);
		add_number(object, "time", time);
	}
	print(array);
}

static void add_family(struct json_object *object, const struct family *family)
{
	add_text(object, "name", family->name);
	add_text(object, "state", family_state_name(family));
	if (family->has_age)
		add_number(object, "age_ms", family->age_ms);
	if (family->error)
		add_text(object, "error", strerror(family->error));
	if (family->has_counts) {
		add_number(object, "commands", family->commands);
		add_number(object, "errors", family->errors);
	}
	add_number(object, "port", family->port);
}

static void add_status(struct json_object *object, const struct device *device)
{
	struct json_object *list;

	add_device(object, device->ifindex, device->ifname);
	list = add(object, "families", json_object_new_array());
	for_each(const struct family, family, device->families)
		add_family(append(list, json_object_new_object()), family);
	add(object, "problems", new_texts(device->problems));
	if (device->notes)
		add(object, "notes", new_texts(device->notes));

	add_text(object, "provider", device->provider);
	add_text(object, "declined", device->declined);
	if (device->has_sets) {
		add_number(object, "sets", device->sets);
		add_number(object, "max_sets", device->max_sets);
	}
	if (device->has_missed_binds)
		add_number(object, "missed_binds", device->missed_binds);
	add_text(object, "function", device->function);
	if (device->vanished_at)
		add_real(object, "vanished", device->vanished_at / 1000.0);
	else if (device->function)
		add_number(object, "resets", device->resets);
	if (device->resets)
		add_real(object, "last_reset", device->reset_at / 1000.0);
	add(object, "healthy", json_object_new_boolean(!device->problems));
}

static void print_status(const struct device *devices)
{
	struct json_object *array = json_object_new_array();

	for_each(const struct device, device, devices)
		add_status(append(array, json_object_new_object()), device);
	print(array);
}

static void print_catalog(const struct counter_info * const *entries)
{
	struct json_object *array = json_object_new_array();

	for (const struct counter_info *info; (info = *entries); entries++) {
		struct json_object *object = append(array, json_object_new_object());

		add_text(object, "name", info->name);
		add_text(object, "group", info->group);
		if (info->driver)
			add_text(object, "driver", driver_names[info->driver]);
		add_text(object, "kind", kind_names[info->kind]);
		add_text(object, "unit", unit_names[info->unit]);
		add_text(object, "meaning", info->meaning);
		add_text(object, "check", info->check);
	}
	print(array);
}

static void add_series(struct json_object *object, const struct series *series)
{
	struct json_object *labels = add(object, "labels", json_object_new_object());

	for (size_t i = 0; i < series->labels->num; i++)
		add_text(labels, series->labels->each[i].name, series->labels->each[i].value);
	if (series->milli)
		add_real(object, "value", series->value / 1000.0);
	else
		add_number(object, "value", series->value);
}

static void print_metrics(const struct metric *metrics)
{
	struct json_object *samples, *array = json_object_new_array();

	for_each(const struct metric, metric, metrics) {
		struct json_object *object = append(array, json_object_new_object());

		add_text(object, "name", metric->name);
		add_text(object, "type", metric->type);
		add_text(object, "help", metric->help);
		samples = add(object, "samples", json_object_new_array());
		for_each(const struct series, series, metric->series)
			add_series(append(samples, json_object_new_object()), series);
	}
	print(array);
}

static void print_changes(const struct change *changes, struct obstack *arena)
{
	struct json_object *array = json_object_new_array();

	for_each(const struct change, change, changes) {
		struct json_object *object = append(array, json_object_new_object());
		enum setting setting = change->rule->setting;

		add_device(object, change->id.ifindex, change->id.ifname);
		add_number(object, "port", change->id.port);
		add_text(object, "setting", setting_names[setting]);
		add_text(object, "from", setting_spell(arena, setting, &change->from));
		add_text(object, "to", setting_spell(arena, setting, &change->to));
		add_number(object, "line", change->rule->line);
	}
	print(array);
}

const struct printer json_printer = {
	.records = print_records,
	.rates = print_rates,
	.links = print_links,
	.trials = json_print_trials,
	.status = print_status,
	.diagnosis = json_print_diagnosis,
	.catalog = print_catalog,
	.metrics = print_metrics,
	.changes = print_changes,
	.failures = json_print_failures,
	.endpoints = json_print_endpoints,
};

static void add_row_key(struct json_object *object, const struct row *row, enum view view)
{
	char key[96], cookie[24] = "", id[24] = "";

	if (row->owner)
		snprintf(cookie, sizeof(cookie), "%ju", row->key.cookie);
	if (row->key.id || view == VIEW_MR)
		snprintf(id, sizeof(id), "%ju", row->key.id);
	snprintf(key, sizeof(key), "%u/%u/%s/%s", row->key.ifindex, row->key.port, cookie, id);
	add_text(object, "key", key);
}

static void add_row_owner(struct json_object *object, const struct row *row, enum view view)
{
	if (view == VIEW_OWNER && row->owner->identity) {
		add_identity(object, row->owner);
		add_number(object, "uncounted_qps", row->record->usage.uncounted_qps);
		return;
	}
	if (view == VIEW_MR) {
		add_number(object, "mrn", row->key.id);
		add_number(object, "size", row->record->mr.size);
	}
	add_number(object, "cookie", row->owner->cookie);
	if (row->owner->inode)
		add_number(object, "inode", row->owner->inode);
	add_text(object, "netns", row->owner->netns);
	add_process(object, row->owner);
	if (view == VIEW_CONTAINER || view == VIEW_OWNER)
		add_number(object, "uncounted_qps", row->record->usage.uncounted_qps);
}

static void add_sum(struct json_object *object, const char *key, const struct row *row,
		    enum sum sum)
{
	if (row->has_sums & BIT(sum))
		add_real(object, key, row->sums[sum]);
}

static void add_row(struct json_object *object, const struct row *row, enum view view)
{
	struct json_object *rates;

	add_row_key(object, row, view);
	add_device(object, row->key.ifindex, row->record->ifname);
	add_text(object, "link", row->link);
	if (row->key.port)
		add_number(object, "port", row->key.port);
	if (row->owner)
		add_row_owner(object, row, view);
	add_text(object, "who", row->who);
	if (row->cable) {
		add_text(object, "state", link_state_name(row->cable->link));
		add_saturated(object, row->cable);
	}

	rates = add(object, "rates", json_object_new_object());
	for_each(const struct rate, rate, row->rates)
		add_real(rates, rate->counter->name, rate->rate);
	add_stale(object, row->stale);
	add_sum(object, "errors", row, SUM_ERRORS);
	add_sum(object, "congestion", row, SUM_CONGESTION);
	add_sum(object, "faults", row, SUM_FAULTS);
	add_text(object, "mostly", row->mostly ? row->mostly->name : NULL);
	add_sum(object, "tx", row, SUM_TX);
	add_sum(object, "rx", row, SUM_RX);
	add_sum(object, "packets", row, SUM_PACKETS);
}

void json_print_ranking(const struct ranking *ranking)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < ranking->num_rows; i++)
		add_row(append(array, json_object_new_object()), ranking->rows[i], ranking->view);
	print(array);
}
