// SPDX-License-Identifier: GPL-2.0
/* rdmastat selftest: which checks each device gets. */
#include <signal.h>
#include <unistd.h>

#include "cmd/probe.h"
#include "cmd/selftest.h"
#include "model/health.h"
#include "model/link.h"
#include "out/file.h"
#include "sys/genl.h"
#include "sys/sysfs.h"
#include "sys/tenant.h"

#define SURVEY	(WITH_DEVICES | BIT(RECORD_PORT) | BIT(RECORD_LINK) | BIT(RECORD_QP))

static void check_reads(struct trial *trial, const struct device *device)
{
	if (!device->provider) {
		trial_note(trial, "reads", RESULT_FAIL, "rdmastat is not attached to it");
		return;
	}
	for_each(const struct family, family, device->families) {
		if (family_is_stale(family)) {
			trial_note(trial, "reads", RESULT_FAIL, "the %s counters are %s",
				   family->name, family_state_name(family));
			return;
		}
	}
	trial_note(trial, "reads", RESULT_PASS, "every query is answered");
}

static void check_driver(struct trial *trial, const struct filter *filter)
{
	unsigned int raw = BIT(RECORD_PORT) | RAW_VALUES;
	struct sample *before = genl_sample(filter, raw);
	struct sample *driver = genl_sample(filter, raw | ASK_DRIVER);
	struct sample *after = genl_sample(filter, raw);

	trial_compare(trial, before, driver, after);
	sample_free(before);
	sample_free(driver);
	sample_free(after);
}

/* The first that is active, or NULL. */
static const struct record *choose_link(const struct sample *survey, const struct device *device)
{
	for_each(const struct record, link, survey->records[RECORD_LINK])
		if (link->key.ifindex == device->ifindex && link_is_active(link->link))
			return link;
	return NULL;
}

/* Our two sets must not be the ones that a job is about to need. */
static const char *why_no_traffic(const struct sample *survey, const struct device *device)
{
	if (device->elsewhere)
		return "another network namespace has it to itself";
	if (!device->has_sets)
		return "it has no counter sets, and so no owners";
	if (!survey->caller.jobs_are_owners)
		return "the module has jobs=0";
	if (device->sets + 2 > device->max_sets / 2)
		return "jobs may need the counter sets that are left";
	return choose_link(survey, device) ? NULL : "no port is active";
}

static bool is_in_use(const struct sample *survey, const struct device *device)
{
	for_each(const struct record, qp, survey->records[RECORD_QP])
		if (qp->key.ifindex == device->ifindex &&
		    (qp->connection->pid || qp->connection->process))
			return true;
	return false;
}

static void run_checks(struct probe *probe, const struct sample *survey,
		       const struct device *device, const char *no_tenants, bool intrusive)
{
	const char *why_not = no_tenants ?: why_no_traffic(survey, device);
	const struct record *link = choose_link(survey, device);
	struct trial *trial = probe->trial;

	if (link) {
		probe->id.port = link->key.port;
		trial->link_layer = link_layer_name(link->link);
	}
	check_reads(trial, device);
	if (!why_not && trial_has_failed(trial))
		why_not = "its counters cannot be read";
	probe_traffic(probe, why_not);
	check_driver(trial, probe->filter);

	if (!why_not && !intrusive)
		why_not = "it needs --intrusive";
	if (!why_not && is_in_use(survey, device))
		why_not = "a job is using the device";
	probe_assumptions(probe, device, why_not);
}

/* A signal waits until the temporary owners have gone. */
static void try_device(struct trial *trial, const struct sample *survey,
		       const struct device *device, const char *no_tenants, bool intrusive)
{
	const char *folder = arena_printf(trial->arena, RDMA_CLASS "/%s", device->ifname);
	struct filter filter = {};
	struct probe probe = { trial, &filter, { device->ifindex, device->ifname, 0 } };
	sigset_t all, old;

	trial->ifname = device->ifname;
	trial->provider = device->provider;
	if (!device->elsewhere) {
		trial->firmware = sysfs_read(trial->arena, folder, "fw_ver");
		trial->board = sysfs_read(trial->arena, folder, "board_id");
	}
	if (trial->firmware && !*trial->firmware)
		trial->firmware = NULL;
	filter_add_exact_device(&filter, device->ifname);

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	run_checks(&probe, survey, device, no_tenants, intrusive);
	sigprocmask(SIG_SETMASK, &old, NULL);
}

int run_selftest(const struct options *options, char **words)
{
	struct filter filter = filter_with_devices(options, words);
	struct trial *trial, *trials = NULL;
	const char *no_tenants;
	struct sample *survey;
	bool failed = false;

	if (geteuid())
		fail(EXIT_FAILURE, "selftest makes cgroups, and so needs root");
	survey = genl_sample(&filter, SURVEY);
	genl_need_links(survey);
	if (!survey->caller.sees_node)
		fail(EXIT_FAILURE, "selftest must run in the initial network namespace");
	if (!survey->devices)
		fail(EXIT_FAILURE, "there is no RDMA device");

	no_tenants = tenants_begin();
	for_each(const struct device, device, survey->devices) {
		trial = arena_new(&survey->arena, struct trial);
		trial->arena = &survey->arena;
		try_device(trial, survey, device, no_tenants, options->intrusive);
		failed |= trial_has_failed(trial);
		LL_APPEND(trials, trial);
	}

	output_begin(options->output);
	options->printer->trials(trials);
	output_end();
	sample_free(survey);
	return failed ? EXIT_UNHEALTHY : EXIT_SUCCESS;
}
