// SPDX-License-Identifier: GPL-2.0
/* What a link's state means, and its traffic in bytes. */
#include <sys/param.h>

#include "model/link.h"
#include "util/text.h"

#define WORD_SIZE	4

enum { STATE_ACTIVE = 4, PHYS_STATE_LINK_UP = 5 };

static const struct direction {
	const char *bytes, *words;
	enum counter_role total, part;
} directions[] = {
	{ LINK_TX_BYTES, "port_xmit_data", ROLE_TX_BYTES, ROLE_TX_BYTES_PART },
	{ LINK_RX_BYTES, "port_rcv_data", ROLE_RX_BYTES, ROLE_RX_BYTES_PART },
};

/* These are the words of "rdma link". */
const char *link_state_name(const struct link *link)
{
	static const char * const names[] = {
		"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER",
	};

	return link->has_state && link->state < ARRAY_SIZE(names) ? names[link->state] : "UNKNOWN";
}

const char *link_phys_state_name(const struct link *link)
{
	static const char * const names[] = {
		"UNKNOWN", "SLEEP", "POLLING", "DISABLED", "PORT_CONFIGURATION_TRAINING", "LINK_UP",
		"LINK_ERROR_RECOVER", "PHY_TEST",
	};

	return names[link->phys_state < ARRAY_SIZE(names) ? link->phys_state : 0];
}

const char *link_layer_name(const struct link *link)
{
	return link->ethernet ? "ethernet" : "infiniband";
}

/* NULL if it has had none. */
const char *link_describe_outage(struct obstack *arena, const struct link *link)
{
	const char *date;

	if (!link->dropped_at)
		return NULL;

	date = text_date(arena, link->dropped_at);
	if (!link->returned_at)
		return arena_printf(arena, "it dropped at %s", date);
	return arena_printf(arena, "it last dropped at %s, for %.1f s", date,
			    (MAX(link->returned_at, link->dropped_at) - link->dropped_at) / 1000.0);
}

bool link_is_active(const struct link *link)
{
	return link->state >= STATE_ACTIVE;
}

/* Drivers make up a rate for a port that has no signal. */
bool link_has_rate(const struct link *link)
{
	return link->mbps && (link_is_active(link) || link->phys_state == PHYS_STATE_LINK_UP);
}

/* An InfiniBand port stays so until the subnet manager has set it up. */
bool link_awaits_manager(const struct link *link)
{
	return link->has_state && !link->ethernet && !link_is_active(link) &&
	       link->phys_state == PHYS_STATE_LINK_UP;
}

bool link_counts_errors(const struct record *link)
{
	for_each_value(value, link)
		if (counter_is(value->counter, KIND_ERROR))
			return true;
	return false;
}

/* The first counter of errors that is at its ceiling, or NULL. */
const struct value *link_first_stuck(const struct record *link)
{
	for_each_value(value, link)
		if (value->saturated && counter_is(value->counter, KIND_ERROR))
			return value;
	return NULL;
}

/* A link without the standard counters has its bytes from its port's. */
bool links_need_ports(const struct sample *sample)
{
	for_each(const struct record, link, sample->records[RECORD_LINK])
		if (!record_value(link, directions->words, 0))
			return true;
	return false;
}

static bool bytes_of_port(const struct record *port, const struct direction *direction,
			  uint64_t *bytes)
{
	bool known = false;

	*bytes = 0;
	for_each_value(value, port) {
		const struct counter_info *info = value->counter->info;

		if (info && info->role == direction->total) {
			*bytes = value->total;
			return true;
		}
		if (info && info->role == direction->part) {
			*bytes += value->total;
			known = true;
		}
	}
	return known;
}

static void add_bytes(struct sample *sample, struct record *link, const struct direction *direction)
{
	const struct record *port = sample_find(sample, RECORD_PORT, &link->key);
	const struct value *words = record_value(link, direction->words, 0);
	uint64_t bytes;

	if (words) {
		sample_add_value(sample, link, direction->bytes, words->total * WORD_SIZE,
				 words->saturated);
	} else if (port && sample->caller.sees_node && bytes_of_port(port, direction, &bytes)) {
		sample_add_value(sample, link, direction->bytes, bytes, false);
		link->stale = link->stale ?: port->stale;
	}
}

void links_add_bytes(struct sample *sample)
{
	for_each(struct record, link, sample->records[RECORD_LINK])
		for (size_t i = 0; i < ARRAY_SIZE(directions); i++)
			add_bytes(sample, link, &directions[i]);
}
