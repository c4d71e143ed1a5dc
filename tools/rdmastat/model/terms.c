// SPDX-License-Identifier: GPL-2.0
/* What "explain" knows beside counters and causes: the words of "status", and metrics. */
#include "model/terms.h"

#define TERM(name, group, ...) \
	{ name, group, DRIVER_ANY, PRESENT_ALWAYS, KIND_TERM, UNIT_NONE, ROLE_NONE, __VA_ARGS__ },
#define WORD(name, ...)		TERM(name, "status", __VA_ARGS__)
#define FAMILY(name, meaning)	TERM(name, "family", meaning, CHECK_FIRMWARE)
#define METRIC(name, type, ...)	TERM("rdmastat_" #name, "metric, " type, __VA_ARGS__)

#define CHECK_FIRMWARE	"If it is stale, check the kernel log and \"devlink health\"."
#define CHECK_SETS	"See \"rdmastat owner\" for whose they are, and limits.rst for how many sets there are."
#define CHECK_BELOW	"Read the problems that \"rdmastat status\" lists below the device."

const struct counter_info terms[] = {
	WORD("healthy",
	     "The device's numbers are fresh and whole, and it has not lost a link.",
	     "That says nothing of its jobs: for those, run \"rdmastat doctor\".")
	WORD("UNHEALTHY", "The device has a problem, so status exits with 4.", CHECK_BELOW)
	WORD("problem",
	     "Something that makes a device's numbers old or incomplete, or a lost link or device.",
	     CHECK_BELOW)
	WORD("note", "Something worth knowing, which leaves the device healthy.",
	     "Nothing needs to be done.")
	WORD("provider",
	     "The module that reads a kind of device: mlx5, mana or rxe. It loads by itself.",
	     "If it is generic for one of those, modprobe rdmastat_mlx5, say.")
	WORD("generic",
	     "The device has no provider, and is read through its driver. Totals may wrap, and failures have no cause.",
	     "Only mlx5, MANA and Soft-RoCE have a provider.")
	WORD("declined", "A provider is loaded, and cannot serve this device.",
	     "Read its reason, and the notes on what is lost, in \"rdmastat status\".")
	WORD("sets",
	     "A counter set is a copy of the port's counters for some of its QPs. Each owner that has a QP takes one, and a device has few. As a family, it is the queries for them.",
	     CHECK_SETS)
	WORD("missed_binds",
	     "How many QPs have found no set of their owner's. They work, and count for the host.",
	     CHECK_SETS)
	WORD("uncounted_qps",
	     "An owner's QPs that have no set at present. Its counts are then lower bounds.",
	     CHECK_SETS)
	WORD("owner",
	     "Whoever made a QP: a network namespace, the cgroup of a job, or a kernel module.",
	     "See \"rdmastat owner --since 1h\".")
	WORD("resets",
	     "Times that the function lost its RDMA device and got it back. Each ended its QPs, and the totals went on.",
	     "Check the kernel log, and \"devlink health\".")
	WORD("vanished", "The function has lost its RDMA device, which has not come back.",
	     "Check the kernel log. If that was meant, run \"rdmastat dismiss DEVICE\".")
	WORD("family", "The counters that one query of firmware fills.", CHECK_FIRMWARE)
	WORD("state", "How a family's last query went: ok, off, failing or silent.", CHECK_FIRMWARE)
	WORD("ok", "The family's last query was answered.", "Nothing needs to be done.")
	WORD("off", "None of the family's counters is enabled, so it is never asked for.",
	     "See \"rdma stat mode supported\" for those that can be.")
	WORD("failing", "Firmware refuses the family's query. Readers get the last good values.",
	     "Check the kernel log for the refusal.")
	WORD("silent", "Firmware does not answer the family's query. Readers get the last values.",
	     "Check the kernel log, and \"devlink health\": the adapter may need a reset.")
	WORD("STALE", "The values are the last good ones of a family that is failing or silent.",
	     "See \"rdmastat status\" for their age.")
	WORD("age", "How long ago firmware last gave the family's values.", CHECK_FIRMWARE)
	WORD("commands", "How many queries were sent for the family.",
	     "If they are too many, raise the lifespan.")
	WORD("errors", "In status, how many of the family's queries failed.", CHECK_FIRMWARE)
	WORD("lifespan", "How many milliseconds a value is kept before firmware is asked again.",
	     "Set it in rdmastat.conf(5).")
	FAMILY("q", "mlx5's Q counter of the port: requests and transport errors.")
	FAMILY("congestion", "mlx5's congestion statistics.")
	FAMILY("ppcnt", "mlx5's count of packets with a wrong ICRC.")
	FAMILY("vport", "mlx5's optional RDMA bytes and packets of the PCI function.")
	FAMILY("affiliated", "mlx5's congestion statistics of a port that is another function's.")
	FAMILY("eswitch_q", "mlx5's Q counter of the whole device, in switchdev mode.")
	FAMILY("eswitch_congestion", "mlx5's congestion statistics, in switchdev mode.")
	FAMILY("eswitch_ppcnt", "mlx5's count of packets with a wrong ICRC, in switchdev mode.")
	FAMILY("representor", "mlx5's Q counters of the function that a port represents.")
	FAMILY("port", "MANA's counters of the port. As a column, the port that a family is of.")
	FAMILY("device", "MANA's counters of the whole adapter.")
	FAMILY("driver", "The counters that are read through the device's own driver.")
	FAMILY("bytes", "The steering rules that count each owner's bytes, with owner-bytes.")
	FAMILY("flows", "Applications' flow counters.")
	FAMILY("link-state", "The link's state and rate.")
	FAMILY("link-errors", "The link's standard counters of errors.")
	FAMILY("link-data", "The link's standard counters of traffic.")
	FAMILY("link-eth", "An Ethernet link's pauses, discards and FEC.")
#include "model/metrics.def"
	{}
};

/* What follows the scope in "rdmastat_SCOPE_NAME", or NULL. It may end in "_total". */
const char *metric_counter_name(const char *metric)
{
	static const char * const prefixes[] = {
		"rdmastat_port_", "rdmastat_device_", "rdmastat_netns_", "rdmastat_cgroup_",
		"rdmastat_kernel_", "rdmastat_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncasecmp(metric, prefixes[i], strlen(prefixes[i])))
			return metric + strlen(prefixes[i]);
	return NULL;
}
