// SPDX-License-Identifier: GPL-2.0
/* The job's flows and flow counters. Commands name them by their index. */
#include <errno.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5-abi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "job.h"

#define MAX_OBJECTS	64
#define MAX_SLOTS	2048

static struct ibv_counters *counters[MAX_OBJECTS];
static struct ibv_flow *flows[MAX_OBJECTS];
static int num_counters, num_flows;

static struct ibv_counters *object(const char *word)
{
	return counters[number(word) % MAX_OBJECTS];
}

/* counters [pSLOT|bSLOT]...: says where packets and bytes go. Prints the index. */
int create_counters(char **words)
{
	struct ibv_counters_init_attr init = {};
	struct ibv_counters *new = ibv_create_counters(context, &init);
	int err = new ? 0 : -errno;

	for (; !err && *words; words++) {
		struct ibv_counter_attach_attr attr = {
			.counter_desc = **words == 'p' ? IBV_COUNTER_PACKETS : IBV_COUNTER_BYTES,
			.index = number(*words + 1),
		};

		err = ibv_attach_counters_point_flow(new, &attr, NULL);
	}
	counters[num_counters % MAX_OBJECTS] = new;
	printf(" %d", num_counters++);
	return err;
}

/* destroy-counters COUNTERS */
int destroy_counters(char **words)
{
	return ibv_destroy_counters(object(words[0]));
}

/* read-counters COUNTERS SLOTS: prints them. */
int read_counters(char **words)
{
	uint64_t values[MAX_SLOTS] = {};
	int slots = number(words[1]) % MAX_SLOTS;
	int err = ibv_read_counters(object(words[0]), values, slots, 0);

	for (int i = 0; i < slots; i++)
		printf(" %lu", values[i]);
	return err;
}

/* flow QPN COUNTERS [sniffer]: the count spec is between two others. */
int create_flow(char **words)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth ethernet;
		struct ibv_flow_spec_counter_action count;
		struct ibv_flow_spec_ipv4 ip;
	} __packed rule = {
		.attr = {
			.type = words[2] ? IBV_FLOW_ATTR_SNIFFER : IBV_FLOW_ATTR_NORMAL,
			.size = sizeof(rule), .num_of_specs = 3, .port = 1,
		},
		.ethernet = {
			.type = IBV_FLOW_SPEC_ETH, .size = sizeof(rule.ethernet),
			.val.dst_mac = { 2, 0, 0, getpid() >> 8, getpid(), num_flows },
			.mask.dst_mac = { 255, 255, 255, 255, 255, 255 },
		},
		.count = { IBV_FLOW_SPEC_ACTION_COUNT, sizeof(rule.count), object(words[1]) },
		.ip = { .type = IBV_FLOW_SPEC_IPV4, .size = sizeof(rule.ip) },
	};
	struct ibv_qp **qp = find_qp(words[0]);
	void *attr = &rule;

	if (!qp)
		return -ENOENT;
	flows[num_flows % MAX_OBJECTS] = ibv_create_flow(*qp, attr);
	if (!flows[num_flows % MAX_OBJECTS])
		return -errno;
	printf(" %d", num_flows++);
	return 0;
}

/* destroy-flow FLOW */
int destroy_flow(char **words)
{
	return ibv_destroy_flow(flows[number(words[0]) % MAX_OBJECTS]);
}

/*
 * raw-flow QPN HANDLE ENTRIES DESCRIPTIONS KIND: binding data that the library would
 * never make, for the counter object with that kernel handle. Prints the errno.
 */
int create_raw_flow(char **words)
{
	struct mlx5_ib_flow_counters_desc desc = { number(words[4]), 0 };
	struct ibv_qp **qp = find_qp(words[0]);
	struct ib_uverbs_create_flow_resp reply;
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_ex_cmd_hdr extended;
		char flow[sizeof(struct ib_uverbs_create_flow)];
		struct ib_uverbs_flow_spec_action_count count;
		uint32_t entries, reserved;
		struct mlx5_ib_flow_counters_data data[2];
	} request = {
		.header = {
			IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_FLOW,
			(sizeof(request.flow) + sizeof(request.count)) / 8, sizeof(reply) / 8,
		},
		.extended = { (uintptr_t)&reply, 1 + sizeof(request.data) / 8 },
		.entries = number(words[2]),
		.data = { { (uintptr_t)&desc, number(words[3]) } },
	};
	struct ib_uverbs_create_flow flow = {
		.qp_handle = qp ? (*qp)->handle : 0,
		.flow_attr = { .size = sizeof(request.count), .num_of_specs = 1, .port = 1 },
	};

	memcpy(request.flow, &flow, sizeof(flow));
	request.count.type = IBV_FLOW_SPEC_ACTION_COUNT;
	request.count.size = sizeof(request.count);
	request.count.handle = number(words[1]);
	printf(" %d", write(context->cmd_fd, &request, sizeof(request)) < 0 ? errno : 0);
	return 0;
}
