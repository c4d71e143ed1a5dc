// SPDX-License-Identifier: GPL-2.0
/* MANA's counters and the messages that read them. */
#include "mana.h"

#define MANA_GET_ADAPTER_CAP		0x30001
#define MANA_QUERY_PORT_COUNTERS	0x30022
#define MANA_QUERY_DEVICE_COUNTERS	0x30023

#define CAP_REPLY_VERSION		4
#define CAP_DEVICE_COUNTERS		BIT_ULL(5)

#define PORT_COUNTERS_V1		26
#define PORT_COUNTERS_V2		34

struct counters_request {
	struct gdma_req_hdr hdr;
	__le64 adapter;
};

struct cap_reply {
	struct gdma_resp_hdr hdr;
	__le32 limits[18];
	__le64 features;
};

struct port_reply {
	struct gdma_resp_hdr hdr;
	__le64 values[PORT_COUNTERS_V2];
};

struct device_reply {
	struct gdma_resp_hdr hdr;
	__le32 values[8];
};

#define PORT_V1(name, unit)	{ #name, 0, 0, 64, unit }
#define PORT_V2(name, unit)	{ #name, 0, MANA_STAT_PORT_V2, 64, unit }
#define TRAFFIC(name, unit, way) \
	{ #name, 0, MANA_STAT_PORT_V2, 64, unit, RDMASTAT_LINK_##way }

/* In the order of the reply. */
static const struct rdmastat_counter port_counters[] = {
	PORT_V1(requester_timeout, RDMASTAT_EVENTS),
	PORT_V1(requester_oos_nak, RDMASTAT_EVENTS),
	PORT_V1(requester_rnr_nak, RDMASTAT_EVENTS),
	PORT_V1(responder_rnr_nak, RDMASTAT_EVENTS),
	PORT_V1(responder_oos, RDMASTAT_EVENTS),
	PORT_V1(responder_dup_request, RDMASTAT_EVENTS),
	PORT_V1(requester_implicit_nak, RDMASTAT_EVENTS),
	PORT_V1(requester_readresp_psn_mismatch, RDMASTAT_EVENTS),
	PORT_V1(nak_inv_req, RDMASTAT_EVENTS),
	PORT_V1(nak_access_error, RDMASTAT_EVENTS),
	PORT_V1(nak_opp_error, RDMASTAT_EVENTS),
	PORT_V1(nak_inv_read, RDMASTAT_EVENTS),
	PORT_V1(responder_local_len_error, RDMASTAT_EVENTS),
	PORT_V1(requestor_local_prot_error, RDMASTAT_EVENTS),
	PORT_V1(responder_rem_access_error, RDMASTAT_EVENTS),
	PORT_V1(responder_local_qp_error, RDMASTAT_EVENTS),
	PORT_V1(responder_malformed_wqe, RDMASTAT_EVENTS),
	PORT_V1(general_hw_error, RDMASTAT_EVENTS),
	PORT_V1(requester_rnr_nak_retries_exceeded, RDMASTAT_EVENTS),
	PORT_V1(requester_retries_exceeded, RDMASTAT_EVENTS),
	PORT_V1(total_fatal_error, RDMASTAT_EVENTS),
	PORT_V1(received_cnps, RDMASTAT_PACKETS),
	PORT_V1(num_qps_congested, RDMASTAT_EVENTS),
	PORT_V1(rate_inc_events, RDMASTAT_EVENTS),
	PORT_V1(num_qps_recovered, RDMASTAT_EVENTS),
	{ "current_rate", 0, 0, 64, RDMASTAT_UNITLESS, RDMASTAT_GAUGE },
	PORT_V2(dup_rx_requests, RDMASTAT_EVENTS),
	TRAFFIC(tx_bytes, RDMASTAT_BYTES, TX),
	TRAFFIC(rx_bytes, RDMASTAT_BYTES, RX),
	PORT_V2(rx_send_requests, RDMASTAT_EVENTS),
	PORT_V2(rx_write_requests, RDMASTAT_EVENTS),
	PORT_V2(rx_read_requests, RDMASTAT_EVENTS),
	TRAFFIC(tx_packets, RDMASTAT_PACKETS, TX),
	TRAFFIC(rx_packets, RDMASTAT_PACKETS, RX),
};

static_assert(ARRAY_SIZE(port_counters) == PORT_COUNTERS_V2);

#define DEVICE(name, word, unit)	{ #name, word, MANA_STAT_DEVICE, 32, unit }

static const struct rdmastat_counter device_counters[] = {
	DEVICE(sent_cnps, 0, RDMASTAT_PACKETS),
	DEVICE(received_ecns, 1, RDMASTAT_PACKETS),
	DEVICE(received_cnp_count, 3, RDMASTAT_PACKETS),
	DEVICE(qp_congested_events, 4, RDMASTAT_EVENTS),
	DEVICE(qp_recovered_events, 5, RDMASTAT_EVENTS),
	DEVICE(rate_inc_events, 6, RDMASTAT_EVENTS),
};

/* Returns the size of the reply, which older firmware makes shorter. */
static int send(const struct compat_mana_ib_dev *dev, u32 type, u16 reply_version,
		struct gdma_resp_hdr *reply, u32 reply_size)
{
	struct counters_request req = { .adapter = cpu_to_le64(dev->adapter_handle) };
	u32 size = type == MANA_GET_ADAPTER_CAP ? sizeof(req.hdr) : sizeof(req);
	int err;

	mana_gd_init_req_hdr(&req.hdr, type, size, reply_size);
	req.hdr.resp.msg_version = reply_version;
	req.hdr.dev_id = dev->gdma_dev->dev_id;

	err = mana_gd_send_request(dev->gdma_dev->gdma_context, size, &req, reply_size, reply);
	if (err)
		return err;

	/* After a timeout, the channel may deliver the reply to someone else. */
	if (reply->status || reply->response.msg_type != type)
		return -EPROTO;
	return min(reply->response.msg_size, reply_size);
}

/* The adapter has one set of counters, which every port shows. */
static int query_port(void *priv, u32 port, u64 *values)
{
	struct port_reply reply = {};
	int i, size, num;

	size = send(priv, MANA_QUERY_PORT_COUNTERS, GDMA_MESSAGE_V2, &reply.hdr, sizeof(reply));
	if (size < 0)
		return size;

	num = reply.hdr.response.msg_version >= GDMA_MESSAGE_V2 ? PORT_COUNTERS_V2 :
								  PORT_COUNTERS_V1;
	if (size < sizeof(reply.hdr) + num * sizeof(reply.values[0]))
		return -EPROTO;

	for (i = 0; i < num; i++)
		values[i] = le64_to_cpu(reply.values[i]);
	return num;
}

static int query_device(void *priv, u32 port, u64 *values)
{
	struct device_reply reply = {};
	int i, size;

	size = send(priv, MANA_QUERY_DEVICE_COUNTERS, GDMA_MESSAGE_V1, &reply.hdr, sizeof(reply));
	if (size != sizeof(reply))
		return size < 0 ? size : -EPROTO;

	for (i = 0; i < ARRAY_SIZE(device_counters); i++)
		values[i] = le32_to_cpu(reply.values[device_counters[i].offset]);
	return i;
}

/* Returns MANA_STAT_* bits, or a negative errno. */
int mana_stat_query_features(const struct compat_mana_ib_dev *dev)
{
	u64 values[PORT_COUNTERS_V2];
	struct cap_reply cap = {};
	int ret, features = 0;

	ret = send(dev, MANA_GET_ADAPTER_CAP, CAP_REPLY_VERSION, &cap.hdr, sizeof(cap));
	if (ret < 0)
		return ret;
	if (ret == sizeof(cap) && (le64_to_cpu(cap.features) & CAP_DEVICE_COUNTERS))
		features |= MANA_STAT_DEVICE;

	ret = query_port((void *)dev, 1, values);
	if (ret < 0)
		return ret;
	return ret == PORT_COUNTERS_V2 ? features | MANA_STAT_PORT_V2 : features;
}

const struct rdmastat_family mana_stat_port_family = {
	.name = "port",
	.counters = port_counters,
	.num_counters = ARRAY_SIZE(port_counters),
	.query = query_port,
};

const struct rdmastat_family mana_stat_device_family = {
	.name = "device",
	.scope = RDMASTAT_SCOPE_DEVICE,
	.counters = device_counters,
	.num_counters = ARRAY_SIZE(device_counters),
	.query = query_device,
};
