// SPDX-License-Identifier: GPL-2.0
/* Saying that a filter matches nothing, and what may have been meant. */
#include <err.h>
#include <fnmatch.h>

#include "cmd/unmatched.h"
#include "util/nearest.h"

static bool consider(struct nearest *nearest, const char *name)
{
	nearest_consider(nearest, name);
	return !fnmatch(nearest->typed, name, 0);
}

/* The devices have the names of all values that were read, also of those that are filtered. */
static void note_counter(const char *pattern, const struct sample *sample)
{
	struct nearest here = { .typed = pattern }, anywhere = { .typed = pattern };
	bool exists = false;

	for_each(const struct device, device, sample->devices)
		for (const struct counter *each = device->counters; each; each = each->hh.next)
			if (consider(&here, each->name))
				return;
	for (const struct counter_info *info = catalog; info->name; info++)
		exists |= consider(&anywhere, info->name);

	if (!exists)
		warnx("no counter matches \"%s\"%s", pattern,
		      nearest_hint(here.name ? &here : &anywhere));
	else if (here.name)
		warnx("no counter here matches \"%s\"%s", pattern, nearest_hint(&here));
}

void note_unmatched_counters(const struct filter *filter, const struct sample *sample)
{
	for (size_t i = 0; i < filter->num_counters; i++)
		note_counter(filter->counters[i], sample);
}

/* For --owner and --peer, among @records. Where there are none, the command says that. */
void note_unmatched_names(const struct filter *filter, const struct record *records)
{
	const struct filter by_peer = { .peer = filter->peer };
	struct nearest owner = { .typed = filter->owner }, peer = { .typed = filter->peer };
	bool has_owner = !filter->owner, has_peer = !filter->peer;

	for_each(const struct record, record, records) {
		if (!has_owner && !record_is_hosts(record)) {
			has_owner = filter_wants_owner(filter, record);
			nearest_consider(&owner, record_owner_name(record));
		}
		if (!has_peer && record->connection->peer) {
			has_peer = filter_wants_connection(&by_peer, record);
			nearest_consider(&peer, record->connection->peer);
		}
	}
	if (!has_owner && owner.name)
		warnx("no owner here matches \"%s\"%s", owner.typed, nearest_hint(&owner));
	if (!has_peer && peer.name)
		warnx("no peer here matches \"%s\"%s", peer.typed, nearest_hint(&peer));
}
