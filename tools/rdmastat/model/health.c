// SPDX-License-Identifier: GPL-2.0
/* Whether the numbers can be trusted. */
#include <errno.h>
#include <uapi/rdmastat.h>

#include "model/health.h"
#include "model/link.h"
#include "util/text.h"

static const struct {
	uint32_t bit;
	const char *problem, *remedy;
} faults[] = {
	{ RDMASTAT_FAULT_NO_TABLE,
	  "ib_core's netlink table was not found, so containers have no views",
	  ": use a kernel with CONFIG_INFINIBAND=m and CONFIG_KALLSYMS_ALL" },
	{ RDMASTAT_FAULT_NO_BINDING,
	  "ib_core's list of QPs has an unknown layout, so containers have no views",
	  ": use a kernel that install.rst lists, or a newer rdmastat" },
	{ RDMASTAT_FAULT_NO_MEMORY,
	  "memory ran out, so something is not listed or not counted until the next load", "" },
	{ RDMASTAT_FAULT_COUNTS_LOST,
	  "a set could not be read before it was released, so totals lack its last counts", "" },
	{ RDMASTAT_FAULT_NO_METHODS,
	  "ib_uverbs has an unknown layout, so QPs that bypass verbs are not counted",
	  ": use a kernel that install.rst lists, or a newer rdmastat" },
};

const char *family_state_name(const struct family *family)
{
	static const char * const names[] = {
		[RDMASTAT_STATE_OFF] = "off",
		[RDMASTAT_STATE_OK] = "ok",
		[RDMASTAT_STATE_FAILING] = "failing",
		[RDMASTAT_STATE_SILENT] = "silent",
	};

	return family->state < ARRAY_SIZE(names) ? names[family->state] : "unknown";
}

bool family_is_stale(const struct family *family)
{
	return family->state > RDMASTAT_STATE_OK;
}

/* A provider declines those that have nothing to count, such as MANA's for Ethernet. */
bool device_has_no_rdma(const struct device *device)
{
	return device->declined && !device->has_missed_binds;
}

bool device_is_generic(const struct device *device)
{
	return device->provider && !strcmp(device->provider, "generic");
}

static bool feeds(const struct family *family, const struct record *record, bool sees_node)
{
	if (family->port != record->key.port ||
	    (record->kind == RECORD_OWNER && record_is_over(record)))
		return false;

	if (!strncmp(family->name, "link-", strlen("link-")))
		return record->kind == RECORD_LINK;
	if (!strcmp(family->name, "bytes"))
		return record->kind == RECORD_OWNER || record->kind == RECORD_NETNS ||
		       (record->kind == RECORD_PORT && !sees_node);

	switch (record->kind) {
	case RECORD_PORT:
		return strcmp(family->name, "flows");
	case RECORD_OWNER:
		return record->owner.identity->whole_port ? strcmp(family->name, "flows") :
							    !strcmp(family->name, "sets");
	case RECORD_FLOW:
		return !strcmp(family->name, "flows");
	case RECORD_LINK:
	case RECORD_QP:
	case RECORD_FAILURE:
		return false;
	case RECORD_MR:
		/* Drivers count these themselves, without firmware. */
		return false;
	default:
		return !strcmp(family->name, "sets");
	}
}

static void mark_records(struct sample *sample, uint32_t ifindex, const struct family *family)
{
	for (int kind = 0; kind < NUM_RECORD_KINDS; kind++) {
		for_each(struct record, record, sample->records[kind]) {
			struct stale *stale;

			if (record->key.ifindex != ifindex ||
			    !feeds(family, record, sample->caller.sees_node))
				continue;
			stale = arena_new(&sample->arena, struct stale);
			stale->family = family->name;
			LL_APPEND(record->stale, stale);
		}
	}
}

void health_mark_stale(struct sample *sample)
{
	for_each(const struct device, device, sample->devices)
		for_each(const struct family, family, device->families)
			if (family_is_stale(family))
				mark_records(sample, device->ifindex, family);
}

static void add_loss(struct obstack *arena, struct device *device, const char *text)
{
	problem_add(arena, &device->problems, text)->is_loss = true;
}

static void add_problem(struct obstack *arena, struct device *device, const char *text)
{
	problem_add(arena, &device->problems, text);
}

static const char *why_no_jobs(const struct caller *caller, const struct device *device)
{
	if (!caller->known || !device->provider || device->elsewhere)
		return NULL;
	if (!caller->sees_node)
		return NOT_THE_NODE_MESSAGE;
	if (!device->has_missed_binds)
		return "it has no counter sets, so all its counts are the host's";
	if (!caller->jobs_are_owners)
		return "the module has jobs=0, so only network namespaces are owners";
	if (!caller->has_cgroup2)
		return "this host has only cgroup v1, so its jobs count for the host";
	return NULL;
}

static void note_what_is_lost(struct obstack *arena, struct device *device)
{
	problem_add(arena, &device->notes,
		    "without its provider, any counters may wrap, and start again at a reset");
	if (!device->has_missed_binds)
		return;
	problem_add(arena, &device->notes,
		    "without its provider, the limit of sets is a guess, and failures have no cause");
	problem_add(arena, &device->notes,
		    "without its provider, QPs that bypass verbs may count for nobody");
}

static void find_notes(struct sample *sample, struct device *device)
{
	const char *note = why_no_jobs(&sample->caller, device);
	struct obstack *arena = &sample->arena;

	if (note)
		problem_add(arena, &device->notes, note);
	if (device->declined)
		note_what_is_lost(arena, device);
	if (device->resets)
		problem_add(arena, &device->notes,
			    arena_printf(arena,
					 "it has been reset %u time%s, last at %s, which ended its QPs",
					 device->resets, text_plural(device->resets),
					 text_date(arena, device->reset_at)));
	if (device->ignores_direct)
		problem_add(arena, &device->notes,
			    "its provider has devx=0, so QPs that bypass verbs may count for nobody");
	if (device->gap_ms)
		problem_add(arena, &device->notes,
			    arena_printf(arena,
					 "the module was unloaded for %ju s, in which a 32-bit counter may have lost a lap",
					 device->gap_ms / 1000));
}

static void find_byte_problems(struct obstack *arena, struct device *device)
{
	for_each(const struct owner_bytes, bytes, device->owner_bytes) {
		if (bytes->on && bytes->obstacle)
			add_problem(arena, device,
				    arena_printf(arena, "owner-bytes of port %u is suspended: %s",
						 bytes->port, bytes->obstacle));
		if (bytes->missed_qps)
			add_problem(arena, device,
				    arena_printf(arena,
						 "owners' bytes on port %u lack those of %u QPs that got no steering rule",
						 bytes->port, bytes->missed_qps));
	}
}

static void assess_link(struct obstack *arena, struct device *device, const struct record *record)
{
	const struct link *link = record->link;
	uint32_t port = record->key.port;
	bool errors = false;

	if (link->lost)
		add_loss(arena, device,
			 arena_printf(arena,
				      "port %u has lost its link and is %s: see \"rdmastat link\", or \"rdmastat dismiss\"",
				      port, link_state_name(link)));
	else if (link->has_state && !link_is_active(link))
		problem_add(arena, &device->notes,
			    arena_printf(arena, "port %u is %s", port, link_state_name(link)));

	for_each_value(value, record) {
		bool is_error = counter_is(value->counter, KIND_ERROR);

		errors |= is_error && value->total;
		if (value->saturated)
			problem_add(arena, is_error ? &device->problems : &device->notes,
				    arena_printf(arena,
						 "%s of port %u is stuck at its ceiling: clear it with \"perfquery -R\"",
						 value->counter->name, port));
	}
	if (errors)
		problem_add(arena, &device->notes,
			    arena_printf(arena,
					 "the link of port %u has had errors, see \"rdmastat link\"",
					 port));
}

static void find_problems(struct obstack *arena, struct device *device)
{
	if (device->vanished_at)
		add_loss(arena, device,
			 arena_printf(arena,
				      "it vanished from %s at %s: see the kernel log, or \"rdmastat dismiss\"",
				      device->function, text_date(arena, device->vanished_at)));
	else if (!device->provider)
		add_problem(arena, device, "rdmastat is not attached to it, see the kernel log");
	if (device->decline_error && device->decline_error != EOPNOTSUPP)
		add_problem(arena, device,
			    arena_printf(arena, "its provider could not attach (%s): %s",
					 strerror(device->decline_error),
					 device->decline_error == ETIMEDOUT ? "reload that" :
					 "it tries again each minute"));
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (device->faults & faults[i].bit)
			add_problem(arena, device, arena_printf(arena, "%s%s", faults[i].problem,
								faults[i].remedy));
	if (device->incomplete_netns)
		add_problem(arena, device,
			    "a namespace's QPs found no set, see \"rdmastat netns\"");
	if (device->incomplete_jobs)
		add_problem(arena, device,
			    "a job's QPs are in no set of its own, see \"rdmastat owner\"");

	for_each(const struct family, family, device->families) {
		const char *why = family->state == RDMASTAT_STATE_SILENT ?
				  "firmware does not answer" : strerror(family->error);

		if (family_is_stale(family))
			add_problem(arena, device,
				    arena_printf(arena, "the %s counters are stale: %s",
						 family->name, why));
	}
}

/* Returns whether any device has one. */
bool health_find_problems(struct sample *sample)
{
	bool any = false;

	for_each(struct device, device, sample->devices) {
		find_notes(sample, device);
		find_problems(&sample->arena, device);
		find_byte_problems(&sample->arena, device);
		for_each(const struct record, link, sample->records[RECORD_LINK])
			if (link->key.ifindex == device->ifindex)
				assess_link(&sample->arena, device, link);
		if (device->problems)
			any = true;
	}
	return any;
}
