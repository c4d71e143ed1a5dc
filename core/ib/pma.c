// SPDX-License-Identifier: GPL-2.0
/* Asking a driver's performance management agent, as ib_core does for each of its files. */
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "pma.h"

static const struct field {
	const char *name;
	u16 at;
	u8 width;
	u16 extended_at;
} fields[] = {
#define PMA_COUNTER(name, ...)	{ #name, __VA_ARGS__ },
#include "pma.def"
};

static int get(struct ib_device *ibdev, u32 port, __be16 attribute, struct ib_pma_mad *reply)
{
	const int replied = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	struct ib_pma_mad request = {
		.mad_hdr.base_version = IB_MGMT_BASE_VERSION,
		.mad_hdr.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
		.mad_hdr.class_version = 1,
		.mad_hdr.method = IB_MGMT_METHOD_GET,
		.mad_hdr.attr_id = attribute,
	};
	size_t size = sizeof(*reply);
	u16 pkey_index = 0;
	int result;

	if (attribute != IB_PMA_CLASS_PORT_INFO)
		request.data[offsetof(struct ib_pma_portcounters, port_select)] = port;
	memset(reply, 0, sizeof(*reply));
	result = ibdev->ops.process_mad(ibdev, IB_MAD_IGNORE_MKEY, port, NULL, NULL,
					(struct ib_mad *)&request, (struct ib_mad *)reply, &size,
					&pkey_index);
	return (result & replied) == replied ? 0 : -EINVAL;
}

static u64 get_bits(const struct ib_pma_mad *reply, unsigned int at, unsigned int width)
{
	__be64 word;

	memcpy(&word, &reply->data[at / BITS_PER_BYTE], sizeof(word));
	return be64_to_cpu(word) << at % BITS_PER_BYTE >> (64 - width);
}

/* The counters from @first up to @end. The narrow ones stop at all ones. */
static int read(struct ib_device *ibdev, u32 port, bool extended, unsigned int first,
		unsigned int end, u64 *values, u32 *saturated)
{
	struct ib_pma_mad reply;
	unsigned int i, at, width;
	int err;

	err = get(ibdev, port, extended ? IB_PMA_PORT_COUNTERS_EXT : IB_PMA_PORT_COUNTERS, &reply);
	if (err)
		return err;

	for (i = first; i < end; i++) {
		width = extended ? 64 : fields[i].width;
		at = extended ? fields[i].extended_at : fields[i].at;
		values[i] = get_bits(&reply, at, width);
		if (values[i] == GENMASK_ULL(width - 1, 0))
			*saturated |= BIT(i);
	}
	return GENMASK(end - 1, first);
}

int rdmastat_pma_read_errors(struct ib_device *ibdev, u32 port, u64 *values, u32 *saturated)
{
	return read(ibdev, port, false, 0, RDMASTAT_PMA_TRAFFIC, values, saturated);
}

static __be16 get_capabilities(struct ib_device *ibdev, u32 port)
{
	struct ib_pma_mad reply;
	const struct ib_class_port_info *info = (void *)reply.data;

	return get(ibdev, port, IB_PMA_CLASS_PORT_INFO, &reply) ? 0 : info->capability_mask;
}

/* *@capabilities start at 0 and are kept, lest one refusal give us the narrow counters. */
int rdmastat_pma_read_traffic(struct ib_device *ibdev, u32 port, __be16 *capabilities,
			      u64 *values, u32 *saturated)
{
	__be16 can = *capabilities ?: get_capabilities(ibdev, port);

	*capabilities = can;
	return read(ibdev, port,
		    can & (IB_PMA_CLASS_CAP_EXT_WIDTH | IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF),
		    RDMASTAT_PMA_TRAFFIC,
		    can & IB_PMA_CLASS_CAP_EXT_WIDTH ? RDMASTAT_NUM_PMA :
						       RDMASTAT_PMA_unicast_xmit_packets,
		    values, saturated);
}
