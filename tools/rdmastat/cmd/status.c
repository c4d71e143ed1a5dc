// SPDX-License-Identifier: GPL-2.0
/* rdmastat status, and dismissing what it reports */
#include <err.h>

#include "cmd/status.h"
#include "model/health.h"
#include "out/file.h"
#include "sys/genl.h"
#include "sys/netlink.h"

/* Reading these tries every query. */
#define FROM_FIRMWARE	(BIT(RECORD_PORT) | BIT(RECORD_SET) | BIT(RECORD_FLOW) | BIT(RECORD_LINK))

int run_status(const struct options *options, char **words)
{
	struct sample *sample;
	bool unhealthy;

	expect_no_more(words);
	sample = genl_sample(&options->filter,
			     WITH_DEVICES | WITH_VANISHED | (options->dry_run ? 0 : FROM_FIRMWARE));
	unhealthy = health_find_problems(sample);

	output_begin(options->output);
	options->printer->status(sample->devices);
	if (!sample->devices && options->printer->for_people)
		warnx("there is no RDMA device");
	output_end();
	sample_free(sample);
	return unhealthy ? EXIT_UNHEALTHY : EXIT_SUCCESS;
}

static void dismiss_one(const char *ifname, uint32_t ifindex, uint32_t port)
{
	int error = genl_dismiss(ifindex, port);

	if (error)
		fail(EXIT_FAILURE, "cannot dismiss %s: %s", ifname, netlink_explain(error));
}

/* Returns how many there were. */
static int dismiss_matches(const struct filter *filter)
{
	struct sample *sample = genl_sample(filter, WITH_VANISHED | BIT(RECORD_LINK));
	int count = 0;

	genl_need_links(sample);
	for_each(const struct device, device, sample->devices) {
		if (device->vanished_at) {
			dismiss_one(device->ifname, device->ifindex, 0);
			count++;
		}
	}
	for_each(const struct record, link, sample->records[RECORD_LINK]) {
		if (link->link->lost) {
			dismiss_one(link->ifname, link->key.ifindex, link->key.port);
			count++;
		}
	}
	sample_free(sample);
	return count;
}

int run_dismiss(const struct options *options, char **words)
{
	struct filter filter = filter_with_devices(options, words);

	if (!filter.num_devices)
		fail(EXIT_USAGE, "usage: rdmastat dismiss DEVICE[/PORT]...");

	if (!dismiss_matches(&filter))
		fail(EXIT_FAILURE, "nothing of that name has vanished or lost its link");
	return EXIT_SUCCESS;
}
