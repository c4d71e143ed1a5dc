// SPDX-License-Identifier: GPL-2.0
/* Who is causing what: the rows of "rdmastat top". */
#include "catalog.h"
#include "top.h"

#define KEY_SIZE	96

const char * const view_names[NUM_VIEWS] = { "port", "container", "process", "mr" };

/* Each driver has its own name for these. The first that a row has is used. */
static const struct {
	const char *sum;
	const char *names[5];
} traffic[] = {
	{ "tx", { "tx_bytes", "sent_bytes", "rdma_tx_bytes", "tx_vport_rdma_unicast_bytes" } },
	{ "rx", { "rx_bytes", "rcvd_bytes", "rdma_rx_bytes", "rx_vport_rdma_unicast_bytes" } },
	{ "packets",
	  { "tx_packets", "sent_pkts", "rdma_tx_packets", "tx_vport_rdma_unicast_packets" } },
	{ "packets",
	  { "rx_packets", "rcvd_pkts", "rdma_rx_packets", "rx_vport_rdma_unicast_packets" } },
};

static void add_to(struct json_object *object, const char *key, double amount)
{
	double sum = get_real(object, key) + amount;

	add_real(object, key, sum > 0 ? sum : 0);
}

static void name_owner(struct json_object *row, enum view view)
{
	char text[NETNS_NAME_SIZE];
	const char *name = namespace_name(text, row);

	if (view == VIEW_MR)
		add_printed(row, "who", "mrn %s %s %s", get_text(row, "mrn"), get_text(row, "comm"),
			    get_text(row, "pid"));
	else if (view == VIEW_PROCESS && get(row, "pid"))
		add_printed(row, "who", "%s %s", get_text(row, "comm"), get_text(row, "pid"));
	else if (view == VIEW_PROCESS)
		add_printed(row, "who", "(any in %s)", name);
	else if (get(row, "comm"))
		add_printed(row, "who", "%s (%s)", name, get_text(row, "comm"));
	else
		add_text(row, "who", name);
}

/* The row of @record's owner or, if not @owned, of its port. Processes span ports. */
static struct json_object *row_for(struct json_object *rows, struct json_object *record,
				   enum view view, bool owned)
{
	static const char * const device[] = { "ifindex", "ifname", NULL };
	static const char * const owner[] = {
		"cookie", "inode", "netns", "pid", "comm", "cgroup", "uncounted_qps", NULL
	};
	static const char * const region[] = { "mrn", "size", NULL };
	unsigned int port = view == VIEW_PROCESS ? 0 : get_number(record, "port");
	struct json_object *row;
	char key[KEY_SIZE];

	snprintf(key, sizeof(key), "%s/%u/%s/%s", get_text(record, "ifindex"), port,
		 owned ? get_text(record, "cookie") : "", !owned || view == VIEW_CONTAINER ? "" :
		 get_text(record, view == VIEW_MR ? "mrn" : "pid"));
	if (get(rows, key))
		return get(rows, key);

	row = add(rows, key, new_object());
	add_text(row, "key", key);
	copy_fields(row, record, device);
	add_text(row, "link", get_text(record, "ifname"));
	if (port) {
		add_number(row, "port", port);
		add_printed(row, "link", "%s/%u", get_text(record, "ifname"), port);
	}
	if (view == VIEW_MR)
		copy_fields(row, record, region);
	if (owned) {
		copy_fields(row, record, owner);
		name_owner(row, view);
	} else {
		add_text(row, "who", view == VIEW_PORT ? get_text(row, "link") :
							 "(host or unattributed)");
	}
	add(row, "rates", new_object());
	return row;
}

static void take(struct json_object *row, struct json_object *record)
{
	static const char * const stale[] = { "stale", NULL };

	json_object_object_foreach(get(record, "rates"), name, rate)
		add_to(get(row, "rates"), name, json_object_get_double(rate));
	copy_fields(row, record, stale);
}

static void take_away(struct json_object *row, struct json_object *record)
{
	json_object_object_foreach(get(record, "rates"), name, rate)
		if (get(get(row, "rates"), name))
			add_to(get(row, "rates"), name, -json_object_get_double(rate));
}

/* Errors say more than congestion, and that more than traffic. */
static int weight(const char *name)
{
	if (catalog_is(name, "error") || !strcmp(name, "page_faults"))
		return 3;
	return catalog_is(name, "congestion") ? 2 : 1;
}

static void summarise(struct json_object *row)
{
	struct json_object *rates = get(row, "rates");
	const char *mostly = NULL;

	json_object_object_foreach(rates, name, value) {
		double rate = json_object_get_double(value);

		if (weight(name) > 1)
			add_to(row, weight(name) == 2 ? "congestion" :
				    catalog_is(name, "error") ? "errors" : "faults", rate);
		if (rate < 0.001 || (mostly && weight(name) < weight(mostly)))
			continue;
		if (!mostly || weight(name) > weight(mostly) || rate > get_real(rates, mostly))
			mostly = name;
	}
	if (mostly)
		add_text(row, "mostly", mostly);

	for (size_t i = 0; i < ARRAY_SIZE(traffic); i++) {
		const char * const *each = traffic[i].names;

		while (*each && !get(rates, *each))
			each++;
		if (*each)
			add_to(row, traffic[i].sum, get_real(rates, *each));
	}
}

static void extend(struct json_object *history, const char *series, double value)
{
	struct json_object *values = get(history, series) ?: add(history, series, new_array());

	append(values, json_object_new_double(value));
	if (json_length(values) > HISTORY_LENGTH)
		json_object_array_del_idx(values, 0, 1);
}

static void remember(struct top *top, struct json_object *histories, struct json_object *row)
{
	const char *key = get_text(row, "key");
	struct json_object *history =
		add(histories, key, json_object_get(get(top->histories, key)) ?: new_object());

	extend(history, "trouble", get_real(row, "errors") + get_real(row, "faults"));
	extend(history, "traffic", get(row, "packets") ? get_real(row, "packets") :
				   get_real(get(row, "rates"), get_text(row, "mostly")));
}

double top_history_sum(const struct top *top, struct json_object *row, const char *series)
{
	double sum = 0;

	for_each(value, get(get(top->histories, get_text(row, "key")), series))
		sum += json_object_get_double(value);
	return sum;
}

static int descending(double a, double b)
{
	return (a < b) - (a > b);
}

/* A row stays above the quiet ones for as long as its trouble is in its history. */
static int worst_first(const void *first, const void *second, void *top)
{
	struct json_object *a = *(struct json_object * const *)first;
	struct json_object *b = *(struct json_object * const *)second;

	return descending(get_real(a, "errors"), get_real(b, "errors")) ?:
	       descending(get_real(a, "faults"), get_real(b, "faults")) ?:
	       descending(top_history_sum(top, a, "trouble"), top_history_sum(top, b, "trouble")) ?:
	       descending(get_real(a, "congestion"), get_real(b, "congestion")) ?:
	       descending(top_history_sum(top, a, "traffic"), top_history_sum(top, b, "traffic")) ?:
	       strverscmp(get_text(a, "key"), get_text(b, "key"));
}

static void publish(struct top *top, struct json_object *rows)
{
	struct json_object *histories = new_object();
	struct json_object_iter row;

	json_object_put(top->rows);
	top->rows = new_array();
	json_object_object_foreachC(rows, row) {
		summarise(row.val);
		remember(top, histories, row.val);
		append(top->rows, json_object_get(row.val));
	}
	json_object_put(top->histories);
	top->histories = histories;
	qsort_r(json_items(top->rows), json_length(top->rows), sizeof(rows), worst_first, top);
}

/* The records with their rates, or NULL at the first sample. */
static struct json_object *measure(struct meter *meter, uint8_t cmd)
{
	struct json_object *records = health_dump(cmd);

	if (meter_update(meter, records))
		return records;
	json_object_put(records);
	return NULL;
}

void top_sample(struct top *top)
{
	struct json_object *ports = NULL, *owners = NULL, *mrs = NULL, *rows = new_object();
	enum view view = top->view;
	bool by_pid = false;

	genl_begin_sample();
	if (view != VIEW_MR)
		ports = measure(&top->ports, RDMASTAT_CMD_PORT_GET);
	if (view == VIEW_CONTAINER || view == VIEW_PROCESS)
		owners = measure(&top->owners, view == VIEW_PROCESS ? RDMASTAT_CMD_SET_GET :
								      RDMASTAT_CMD_NETNS_GET);
	if (view == VIEW_PROCESS || view == VIEW_MR)
		mrs = measure(&top->mrs, RDMASTAT_CMD_MR_GET);

	for_each(port, ports)
		if (view == VIEW_PORT || get_number(port, "port"))
			take(row_for(rows, port, view, false), port);
	for_each(owner, owners) {
		take(row_for(rows, owner, view, true), owner);
		take_away(row_for(rows, owner, view, false), owner);
		by_pid |= !!get(owner, "pid");
	}
	for_each(mr, mrs)
		if (json_object_object_length(get(mr, "rates")))
			take(row_for(rows, mr, view, true), mr);

	if (ports || mrs)
		publish(top, rows);
	top->hint = view == VIEW_PROCESS && !by_pid ?
		    "For QPs by process: rdma stat qp set link DEV/PORT auto pid on" :
		    view == VIEW_MR && !json_length(top->rows) ? "No MR is paged on demand." : NULL;
	json_object_put(rows);
	json_object_put(ports);
	json_object_put(owners);
	json_object_put(mrs);
}

void top_switch(struct top *top, enum view view)
{
	meter_reset(&top->ports);
	meter_reset(&top->owners);
	meter_reset(&top->mrs);
	json_object_put(top->rows);
	json_object_put(top->histories);
	free(top->picked);
	*top = (struct top){ .view = view, .interval = top->interval };
}
