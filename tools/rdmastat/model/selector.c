// SPDX-License-Identifier: GPL-2.0
/* Naming devices, ports and counters, on the command line and in the settings. */
#include <fnmatch.h>

#include "model/address.h"
#include "model/selector.h"
#include "util/text.h"

bool selector_parse(struct selector *selector, const char *text)
{
	const char *slash = strchrnul(text, '/');

	selector->device = need(strndup(text, slash - text));
	selector->port = ANY_PORT;
	return slash != text &&
	       (!*slash || text_parse_number(slash + 1, ANY_PORT - 1, &selector->port));
}

bool selector_matches(const struct selector *selector, const char *device, unsigned int port)
{
	return !fnmatch(selector->device, device, 0) &&
	       (selector->port == ANY_PORT || port == ANY_PORT || selector->port == port);
}

bool selector_matches_any_port(const struct selector *selector, const char *device,
			       unsigned int num_ports)
{
	return selector_matches(selector, device, ANY_PORT) &&
	       (selector->port == ANY_PORT || selector->port <= num_ports);
}

bool selector_is_pattern(const struct selector *selector)
{
	return strpbrk(selector->device, "*?[");
}

bool filter_add_device(struct filter *filter, const char *pattern)
{
	filter->devices = need(reallocarray(filter->devices, filter->num_devices + 1,
					    sizeof(*filter->devices)));
	return selector_parse(&filter->devices[filter->num_devices++], pattern);
}

/* A device's name may have what would be wildcards in it. */
void filter_add_exact_device(struct filter *filter, const char *name)
{
	char *pattern = need(calloc(2 * strlen(name) + 1, 1));

	for (char *end = pattern; *name; name++) {
		*end++ = '\\';
		*end++ = *name;
	}
	filter_add_device(filter, pattern);
	free(pattern);
}

/* @pattern is not copied. */
void filter_add_counter(struct filter *filter, const char *pattern)
{
	filter->counters = need(reallocarray(filter->counters, filter->num_counters + 1,
					     sizeof(*filter->counters)));
	filter->counters[filter->num_counters++] = pattern;
}

/* @port may be ANY_PORT. */
bool filter_wants_port(const struct filter *filter, const char *device, unsigned int port)
{
	for (size_t i = 0; i < filter->num_devices; i++)
		if (selector_matches(&filter->devices[i], device, port))
			return true;
	return !filter->num_devices;
}

static bool wants_counter(const struct filter *filter, const char *name)
{
	for (size_t i = 0; i < filter->num_counters; i++)
		if (!fnmatch(filter->counters[i], name, 0))
			return true;
	return false;
}

static bool wants_peer(const char *pattern, const struct connection *connection)
{
	char lid[ADDRESS_SIZE];

	return (connection->peer && !fnmatch(pattern, connection->peer, 0)) ||
	       (connection->peer_lid &&
		!strcmp(pattern, address_of_lid(lid, connection->peer_lid)));
}

/* A name can have brackets in it, as "net:[1]" does. */
bool filter_wants_owner(const struct filter *filter, const struct record *record)
{
	const char *owner = record_owner_name(record);

	return !filter->owner || !strcmp(filter->owner, owner) || !fnmatch(filter->owner, owner, 0);
}

bool filter_wants_connection(const struct filter *filter, const struct record *record)
{
	if (!filter_wants_owner(filter, record))
		return false;
	if (filter->peer && !wants_peer(filter->peer, record->connection))
		return false;
	return !filter->failing || record->connection->failed;
}

static void filter_record(const struct filter *filter, struct record *record)
{
	size_t kept = 0;

	for_each_value(value, record)
		if (wants_counter(filter, value->counter->name))
			record->values[kept++] = *value;
	record->num_values = kept;
}

void filter_values(const struct filter *filter, struct sample *sample)
{
	for (int kind = 0; filter->num_counters && kind < NUM_RECORD_KINDS; kind++)
		for_each(struct record, record, sample->records[kind])
			filter_record(filter, record);
}
