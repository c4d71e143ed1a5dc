// SPDX-License-Identifier: GPL-2.0
/* Decoding which slots of a flow counter object are packets, and which bytes. */
#include <linux/bitmap.h>
#include <linux/uaccess.h>
#include <rdma/mlx5-abi.h>

#include "mlx5.h"

/* The driver refuses more. */
#define MAX_DESCRIPTIONS	(USHRT_MAX / sizeof(struct mlx5_ib_flow_counters_desc))

/* Returns false if the object must not be read. */
static bool decode_slots(const struct mlx5_ib_flow_counters_data *data,
			 struct rdmastat_flow_labels *labels)
{
	struct mlx5_ib_flow_counters_desc __user *descs = u64_to_user_ptr(data->counters_data);
	unsigned long used[2][BITS_TO_LONGS(RDMASTAT_MAX_FLOW_SLOTS)] = {};
	struct mlx5_ib_flow_counters_desc desc;
	u32 i;

	if (data->ncounters > MAX_DESCRIPTIONS)
		return false;

	for (i = 0; i < data->ncounters; i++) {
		if (copy_from_user(&desc, &descs[i], sizeof(desc)) ||
		    desc.description > IB_COUNTER_BYTES || desc.index >= RDMASTAT_MAX_FLOW_SLOTS)
			return false;

		__set_bit(desc.index, used[desc.description]);
		labels->num_slots = max_t(u16, labels->num_slots, desc.index + 1);
		if (!labels->times[desc.description])
			labels->slot[desc.description] = desc.index;
		if (labels->slot[desc.description] == desc.index)
			labels->times[desc.description]++;
	}

	/* The driver would add packets to bytes. */
	return !bitmap_intersects(used[0], used[1], RDMASTAT_MAX_FLOW_SLOTS);
}

static bool copy_in(void *to, struct ib_udata *udata, size_t offset, size_t size)
{
	return !copy_from_user(to, udata->inbuf + offset, size);
}

enum rdmastat_flow_binding mlx5_stat_decode_flow(const struct ib_flow_attr *attr,
						 struct ib_udata *udata, unsigned int nth,
						 struct rdmastat_flow_labels *labels)
{
	struct mlx5_ib_flow_counters_data data;
	struct mlx5_ib_create_flow header;

	/* For the other types the driver makes rules of its own, without the specs. */
	if (attr->type != IB_FLOW_ATTR_NORMAL)
		return RDMASTAT_FLOW_IGNORED;
	if (!udata || !udata->inlen)
		return RDMASTAT_FLOW_JOINED;

	if (!copy_in(&header, udata, 0, sizeof(header)))
		return RDMASTAT_FLOW_LABELLED;
	if (nth >= header.ncounters_data)
		return RDMASTAT_FLOW_JOINED;

	if (!copy_in(&data, udata, sizeof(header) + nth * sizeof(data), sizeof(data)) ||
	    !decode_slots(&data, labels))
		memset(labels, 0, sizeof(*labels));
	return RDMASTAT_FLOW_LABELLED;
}
