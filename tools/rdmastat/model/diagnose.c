// SPDX-License-Identifier: GPL-2.0
/* What is wrong on a node. Causes are looked for first, and then take in their effects. */
#include "model/diagnose.h"
#include "model/diagnose_counts.h"
#include "model/diagnose_failures.h"
#include "model/failures.h"
#include "model/health.h"
#include "model/link.h"
#include "util/text.h"

static void add_evidence(struct diagnosis *diagnosis, enum finding_kind kind,
			 const struct device *device, const char *text)
{
	struct finding *finding = finding_get(diagnosis, kind, device ? device->ifname : NULL, 0,
					      "");

	mention(diagnosis, &finding->evidence, text);
}

static void examine_device(struct diagnosis *diagnosis, const struct device *device, time_t from)
{
	struct obstack *arena = diagnosis->arena;

	if (device->vanished_at)
		add_evidence(diagnosis,
			     device->is_virtual ? FINDING_IDLE_FUNCTION : FINDING_VANISHED, device,
			     arena_printf(arena, "it went from %s at %s", device->function,
					  text_date(arena, device->vanished_at)));
	else if (device->resets && (time_t)(device->reset_at / 1000) >= from)
		add_evidence(diagnosis, FINDING_RESET, device,
			     arena_printf(arena, "it has had %u reset%s, the last at %s",
					  device->resets, text_plural(device->resets),
					  text_date(arena, device->reset_at)));
}

static void examine_link(struct diagnosis *diagnosis, const struct sample *sample,
			 const struct record *record)
{
	const struct link *link = record->link;
	const struct device *device = sample_find_device(sample, record->key.ifindex);
	enum finding_kind kind;
	struct finding *finding;

	if (device_has_no_rdma(device))
		return;

	diagnosis->links++;
	diagnosis->active_links += link_is_active(link);
	if (sample->caller.sees_node && !record->stale && !link_counts_errors(record))
		add_evidence(diagnosis, FINDING_LIMITED, device,
			     "its link has no counters of errors");

	if (link->lost)
		kind = device->is_virtual ? FINDING_IDLE_FUNCTION : FINDING_LINK_DOWN;
	else if (link_awaits_manager(link))
		kind = FINDING_NOT_ACTIVE;
	else
		return;
	finding = finding_get(diagnosis, kind, record->ifname, record->key.port, "");
	mention(diagnosis, &finding->evidence,
		arena_printf(diagnosis->arena, "its state is %s, and its physical state %s",
			     link_state_name(link), link_phys_state_name(link)));
	if (!link->returned_at)
		mention(diagnosis, &finding->evidence,
			link_describe_outage(diagnosis->arena, link));
}

static bool could_have_provider(const struct device *device)
{
	return device->driver == DRIVER_MLX5 || device->driver == DRIVER_MANA ||
	       device->driver == DRIVER_RXE;
}

static void examine_provider(struct diagnosis *diagnosis, const struct device *device)
{
	if (!device_is_generic(device))
		return;

	if (device->declined || !could_have_provider(device)) {
		add_evidence(diagnosis, FINDING_LIMITED, device, "it has no provider");
	} else {
		add_evidence(diagnosis, FINDING_BLIND, device, "its provider is not loaded");
		finding_get(diagnosis, FINDING_BLIND, device->ifname, 0, "")->check =
			"Run \"modprobe rdmastat_mlx5\", or rdmastat_mana or rdmastat_rxe.";
	}
}

static void examine_watch(struct diagnosis *diagnosis, const struct device *device)
{
	for_each(const struct problem, caveat, failures_caveats_of(diagnosis->arena, device))
		add_evidence(diagnosis, FINDING_LIMITED, device, caveat->text);
}

/* Values that catch up have no rates. */
static void examine_recovery(struct diagnosis *diagnosis, const struct device *device,
			     const struct sample *before)
{
	const struct device *earlier = sample_find_device(before, device->ifindex);

	for_each(const struct family, family, earlier ? earlier->families : NULL)
		if (family_is_stale(family) && !device->problems)
			add_evidence(diagnosis, FINDING_BLIND, device,
				     "counters were stale when the read began");
}

static void examine_sight(struct diagnosis *diagnosis, const struct sample *sample,
			  const struct device *device)
{
	struct finding *blind;

	for_each(const struct problem, problem, device->problems)
		if (!problem->is_loss)
			add_evidence(diagnosis, FINDING_BLIND, device, problem->text);
	if (device->provider && !device_has_no_rdma(device)) {
		examine_provider(diagnosis, device);
		examine_watch(diagnosis, device);
	}

	blind = finding_find(diagnosis, FINDING_BLIND, device->ifname, 0, NULL);
	for_each(const struct record, owner, blind ? sample->records[RECORD_OWNER] : NULL)
		if (owner->key.ifindex == device->ifindex && !record_is_hosts(owner) &&
		    !record_is_over(owner) &&
		    (owner->usage.uncounted_qps || owner->usage.missed_binds))
			mention(diagnosis, &blind->jobs, record_owner_name(owner));
}

/*
 * @sample has rates against @before, and every kind of record but sets and flows. Resets and drops
 * count if they are no older than @since seconds.
 */
struct diagnosis diagnose(struct sample *sample, const struct sample *before, double since)
{
	struct diagnosis diagnosis = { .arena = &sample->arena, .seconds = sample->interval };
	time_t from = sample->date - since;

	health_find_problems(sample);
	for_each(const struct device, device, sample->devices) {
		examine_device(&diagnosis, device, from);
		examine_recovery(&diagnosis, device, before);
		examine_sight(&diagnosis, sample, device);
	}
	if (!sample->devices)
		add_evidence(&diagnosis, FINDING_BLIND, NULL, "there is no RDMA device");
	if (!sample->caller.sees_node) {
		add_evidence(&diagnosis, FINDING_BLIND, NULL, NOT_THE_NODE_MESSAGE);
		finding_get(&diagnosis, FINDING_BLIND, NULL, 0, "")->check =
			"Run this on the host, or in a pod that has hostNetwork.";
	}

	for_each(const struct record, link, sample->records[RECORD_LINK])
		examine_link(&diagnosis, sample, link);
	/* It may be a node whose adapters are not meant to have a cable. */
	if (diagnosis.links && !diagnosis.active_links &&
	    !diagnosis_has(&diagnosis, SEVERITY_FAULT))
		add_evidence(&diagnosis, FINDING_NO_LINK, NULL, "every port is down, or not ready");
	diagnose_links(&diagnosis, sample);
	diagnose_failures(&diagnosis, sample, from);
	diagnose_traffic(&diagnosis, sample);
	diagnosis_finish(&diagnosis);
	return diagnosis;
}
