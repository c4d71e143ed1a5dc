// SPDX-License-Identifier: GPL-2.0
/* Making known traffic and known failures, and looking at what the module has made of them. */
#include <uapi/rdmastat.h>

#include "cmd/probe.h"
#include "model/causes.h"
#include "sys/genl.h"
#include "sys/tenant.h"

/* Of RDMA writes. No two add up to a third. */
enum { FIRST_OWNER = 100, SECOND_OWNER = 14, THE_HOST = 7 };

/* What the helper writes each time. */
#define WRITE_SIZE	64

static void skip(struct probe *probe, const char * const *names, const char *why)
{
	for (; *names; names++)
		trial_note(probe->trial, *names, RESULT_SKIPPED, "%s", why);
}

/* If @tenant has not done its work, that is the result of the first of @names. */
static bool has_worked(struct probe *probe, const struct tenant *tenant, const char * const *names)
{
	if (tenant->succeeded)
		return true;

	trial_note(probe->trial, *names, tenant->unable ? RESULT_SKIPPED : RESULT_FAIL, "%s",
		   tenant->says);
	skip(probe, names + 1, "the loopback did not run");
	return false;
}

static void end_tenants(struct probe *probe)
{
	if (!tenants_end())
		trial_note(probe->trial, "clean-up", RESULT_FAIL,
			   "a cgroup rdmastat-selftest-N, or the record of it, is left");
}

/* The record of @kind that is @tenant's or, without one, the port's. NULL if there is none. */
static const struct record *find(const struct probe *probe, const struct sample *sample,
				 enum record_kind kind, const struct tenant *tenant)
{
	for_each(const struct record, record, sample->records[kind]) {
		const struct identity *identity = record->owner.identity;

		if (record->key.ifindex == probe->id.ifindex &&
		    record->key.port == probe->id.port &&
		    (!tenant || (identity && identity->kind == RDMASTAT_OWNER_CGROUP &&
				 identity->id == tenant->id)))
			return record;
	}
	return NULL;
}

/* -1 if @record, which may be NULL, has no such counter. */
static intmax_t count_of(const struct record *record, const char *name)
{
	const struct value *value = record ? record_value(record, name, 0) : NULL;

	return value ? (intmax_t)value->total : -1;
}

static intmax_t writes_of(const struct record *owner)
{
	intmax_t count = count_of(owner, "rx_write_requests");

	return count < 0 ? count_of(owner, "rcvd_writes") : count;
}

static void judge_owners(struct probe *probe, const struct record *first,
			 const struct record *second)
{
	if (writes_of(first) < 0 || writes_of(second) < 0)
		trial_note(probe->trial, "owners", RESULT_FAIL, "an owner got no counters");
	else
		trial_note(probe->trial, "owners",
			   pass_if(writes_of(first) == FIRST_OWNER &&
				   writes_of(second) == SECOND_OWNER),
			   "two owners made %d and %d writes, and read %jd and %jd", FIRST_OWNER,
			   SECOND_OWNER, writes_of(first), writes_of(second));
}

/* Jobs may add to the port meanwhile. Soft-RoCE's port counts packets, of which each makes two. */
static void judge_port(struct probe *probe, const struct record *before, const struct record *after)
{
	bool by_packets = count_of(after, "rx_write_requests") < 0;
	const char *name = by_packets ? "rcvd_pkts" : "rx_write_requests";
	intmax_t gain = count_of(after, name) - count_of(before, name);
	int least = (FIRST_OWNER + SECOND_OWNER + THE_HOST) * (by_packets ? 2 : 1);

	trial_note(probe->trial, "port", pass_if(gain >= least),
		   "with the host's, that makes %d for %s, which gained %jd", least, name, gain);
}

void probe_traffic(struct probe *probe, const char *why_not)
{
	static const char * const names[] = { "owners", "port", NULL };
	struct tenant *first, *second, *host;
	struct sample *before, *after;

	if (why_not) {
		skip(probe, names, why_not);
		return;
	}

	before = genl_fresh_sample(probe->filter, BIT(RECORD_PORT));
	first = tenant_start(probe->id, false, "write", FIRST_OWNER);
	second = first->succeeded ? tenant_start(probe->id, false, "write", SECOND_OWNER) : first;
	host = second->succeeded ? tenant_start(probe->id, true, "write", THE_HOST) : second;
	if (has_worked(probe, host, names)) {
		after = genl_fresh_sample(probe->filter, BIT(RECORD_PORT) | BIT(RECORD_OWNER));
		judge_owners(probe, find(probe, after, RECORD_OWNER, first),
			     find(probe, after, RECORD_OWNER, second));
		judge_port(probe, find(probe, before, RECORD_PORT, NULL),
			   find(probe, after, RECORD_PORT, NULL));
		sample_free(after);
	}
	sample_free(before);
	end_tenants(probe);
}

/* What the helper saw of a connection that it broke, and what the module did. */
struct death {
	unsigned int qpn, peer_qpn, status, flushed;
	const struct connection *seen;
	const struct record *owner;
};

static struct death death_of(const struct probe *probe, const struct sample *sample,
			     const struct tenant *tenant)
{
	const struct record *failure = find(probe, sample, RECORD_FAILURE, tenant);
	struct death death = { .owner = find(probe, sample, RECORD_OWNER, tenant) };

	if (sscanf(tenant->says, "%u %u %u %u", &death.qpn, &death.peer_qpn, &death.status,
		   &death.flushed) == 4 && failure)
		death.seen = failure->connection;
	return death;
}

static bool is_recorded(const struct death *death)
{
	return death->seen && death->seen->qpn == death->qpn && death->seen->peer &&
	       death->seen->peer_qpn == death->peer_qpn;
}

static void judge_records(struct probe *probe, const struct death *worked,
			  const struct death *never)
{
	static const char * const acked[] = { "unknown", "never", "yes" };
	static const char * const rest[] = { "cause", "acked", NULL };
	int recorded = is_recorded(worked) + is_recorded(never);

	trial_note(probe->trial, "failure", pass_if(recorded == 2),
		   "2 QPs failed and were destroyed at once, and %d are on record with their peers",
		   recorded);
	if (recorded < 2) {
		skip(probe, rest, "a failure is not on record");
		return;
	}

	trial_note(probe->trial, "cause", pass_if(worked->seen->cause == worked->status),
		   "the application saw %s, and the record says %s",
		   cause_of(worked->status)->info.name, cause_of(worked->seen->cause)->info.name);
	trial_note(probe->trial, "acked",
		   pass_if(worked->seen->acked == RDMASTAT_ACKED_SOME &&
			   never->seen->acked == RDMASTAT_ACKED_NEVER),
		   "one had worked and the other had not, and the records say %s and %s",
		   acked[worked->seen->acked % ARRAY_SIZE(acked)],
		   acked[never->seen->acked % ARRAY_SIZE(acked)]);
}

static void judge_flushes(struct probe *probe, const struct death *death)
{
	intmax_t flushes = count_of(death->owner, "req_cqe_flush_error");
	intmax_t errors = count_of(death->owner, "req_cqe_error");

	if (errors < 0)
		trial_note(probe->trial, "flushes", RESULT_SKIPPED, "it counts no completions");
	else
		trial_note(probe->trial, "flushes",
			   pass_if(errors == death->flushed + 1 && flushes == death->flushed),
			   "1 request failed and %u were flushed, and it counted %jd errors and %jd flushes",
			   death->flushed, errors, flushes);
}

static void probe_failures(struct probe *probe, const char * const *names)
{
	struct tenant *worked = tenant_start(probe->id, false, "fail", 3);
	struct tenant *never = worked;
	struct death first, second;
	struct sample *sample;

	if (worked->succeeded)
		never = tenant_start(probe->id, false, "fail", 0);
	if (has_worked(probe, never, names)) {
		sample = genl_fresh_sample(probe->filter, BIT(RECORD_OWNER) | BIT(RECORD_FAILURE));
		first = death_of(probe, sample, worked);
		second = death_of(probe, sample, never);
		judge_records(probe, &first, &second);
		judge_flushes(probe, &first);
		sample_free(sample);
	}
	end_tenants(probe);
}

static void probe_devx(struct probe *probe, const char * const *names)
{
	struct tenant *tenant = tenant_start(probe->id, false, "devx", 0);
	const struct record *owner;
	struct sample *sample;
	bool counted;

	if (has_worked(probe, tenant, names)) {
		sample = genl_sample(probe->filter, BIT(RECORD_OWNER));
		owner = find(probe, sample, RECORD_OWNER, tenant);
		counted = atoi(tenant->says) && owner && owner->qps && !owner->usage.missed_binds;
		trial_note(probe->trial, "devx", pass_if(counted),
			   "a command through DEVX named no set, and firmware %s its owner's",
			   counted ? "took" : "did not take");
		sample_free(sample);
	}
	end_tenants(probe);
}

static void judge_bytes(struct probe *probe, const struct record *owner)
{
	intmax_t packets = count_of(owner, "rdma_tx_packets");
	intmax_t bytes = count_of(owner, "rdma_tx_bytes");

	trial_note(probe->trial, "bytes",
		   pass_if(packets >= FIRST_OWNER && bytes >= FIRST_OWNER * WRITE_SIZE),
		   "an owner made %d writes of %d bytes, and read %jd packets and %jd bytes sent",
		   FIRST_OWNER, WRITE_SIZE, packets, bytes);
}

static void probe_bytes(struct probe *probe, const char * const *names)
{
	struct sample *sample;
	struct tenant *tenant;
	unsigned int was_on;
	const char *why = NULL;

	if (genl_get_owner_bytes(probe->id, probe->trial->arena, &was_on, &why) ||
	    genl_set_owner_bytes(probe->id, true)) {
		skip(probe, names, "owner-bytes cannot be turned on here");
		return;
	}

	tenant = tenant_start(probe->id, false, "write", FIRST_OWNER);
	if (has_worked(probe, tenant, names)) {
		sample = genl_fresh_sample(probe->filter, BIT(RECORD_OWNER));
		judge_bytes(probe, find(probe, sample, RECORD_OWNER, tenant));
		sample_free(sample);
	}
	end_tenants(probe);
	if (genl_set_owner_bytes(probe->id, was_on))
		trial_note(probe->trial, "clean-up", RESULT_FAIL, "owner-bytes is left on");
}

void probe_assumptions(struct probe *probe, const struct device *device, const char *why_not)
{
	static const char * const failures[] = { "failure", "cause", "acked", "flushes", NULL };
	static const char * const devx[] = { "devx", NULL }, * const bytes[] = { "bytes", NULL };

	if (why_not)
		skip(probe, failures, why_not);
	else
		probe_failures(probe, failures);
	if (device->driver != DRIVER_MLX5)
		return;

	if (why_not || device->ignores_direct)
		skip(probe, devx, why_not ?: "its provider has devx=0");
	else
		probe_devx(probe, devx);
	if (why_not)
		skip(probe, bytes, why_not);
	else
		probe_bytes(probe, bytes);
}
