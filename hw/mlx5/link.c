// SPDX-License-Identifier: GPL-2.0
/* The link of an mlx5 port, from the registers of the physical port. */
#include <compat/mlx5.h>
#include <linux/mlx5/port.h>

#include "mlx5.h"

#define NUM_PRIORITIES	8

/* Where a counter of 64 bits is in the reply for its group. */
#define AT(layout, field) \
	(MLX5_BYTE_OFF(ppcnt_reg, counter_set) + MLX5_BYTE_OFF(layout, field##_high))
#define PRIORITY(counter, field) \
	{ MLX5_PER_PRIORITY_COUNTERS_GROUP, counter, AT(eth_per_prio_grp_data_layout, field) }
#define INTERFACE(counter, field) \
	{ MLX5_RFC_2863_COUNTERS_GROUP, counter, AT(eth_2863_cntrs_grp_data_layout, field) }
#define MAC(counter, field) \
	{ MLX5_IEEE_802_3_COUNTERS_GROUP, counter, AT(eth_802_3_cntrs_grp_data_layout, field) }
#define PHYSICAL(counter, field) \
	{ MLX5_PHYSICAL_LAYER_COUNTERS_GROUP, counter, AT(phys_layer_cntrs, field) }

/* Each counter is the sum of its terms. A link has one kind of FEC at a time. */
static const struct term {
	u8 group;
	u8 counter;
	u16 offset;
} terms[] = {
	/* Without PFC, firmware counts pauses under priority 0. */
	PRIORITY(RDMASTAT_RX_PAUSE, rx_pause),
	PRIORITY(RDMASTAT_TX_PAUSE, tx_pause),
	PRIORITY(RDMASTAT_RX_PAUSE_US, rx_pause_duration),
	PRIORITY(RDMASTAT_TX_PAUSE_US, tx_pause_duration),
	INTERFACE(RDMASTAT_RX_DISCARDS, if_in_discards),
	INTERFACE(RDMASTAT_TX_DISCARDS, if_out_discards),
	MAC(RDMASTAT_RX_CRC_ERRORS, a_frame_check_sequence_errors),
	PHYSICAL(RDMASTAT_FEC_CORRECTED, rs_fec_corrected_blocks),
	PHYSICAL(RDMASTAT_FEC_CORRECTED, fc_fec_corrected_blocks_lane0),
	PHYSICAL(RDMASTAT_FEC_CORRECTED, fc_fec_corrected_blocks_lane1),
	PHYSICAL(RDMASTAT_FEC_CORRECTED, fc_fec_corrected_blocks_lane2),
	PHYSICAL(RDMASTAT_FEC_CORRECTED, fc_fec_corrected_blocks_lane3),
	PHYSICAL(RDMASTAT_FEC_UNCORRECTABLE, rs_fec_uncorrectable_blocks),
	PHYSICAL(RDMASTAT_FEC_UNCORRECTABLE, fc_fec_uncorrectable_blocks_lane0),
	PHYSICAL(RDMASTAT_FEC_UNCORRECTABLE, fc_fec_uncorrectable_blocks_lane1),
	PHYSICAL(RDMASTAT_FEC_UNCORRECTABLE, fc_fec_uncorrectable_blocks_lane2),
	PHYSICAL(RDMASTAT_FEC_UNCORRECTABLE, fc_fec_uncorrectable_blocks_lane3),
};

/* A virtual function is mostly refused the physical port. */
bool mlx5_stat_has_ppcnt(struct mlx5_core_dev *mdev)
{
	return !MLX5_CAP_GEN(mdev, pcam_reg) || MLX5_CAP_PCAM_REG(mdev, ppcnt);
}

static int add_group(struct mlx5_stat_dev *dev, struct mlx5_core_dev *mdev, u8 port, u8 group,
		     u8 priority, u64 *values)
{
	u64 reg[MLX5_ST_SZ_QW(ppcnt_reg)] = {};
	const struct term *term;
	int err;

	MLX5_SET(ppcnt_reg, reg, local_port, port);
	MLX5_SET(ppcnt_reg, reg, grp, group);
	MLX5_SET(ppcnt_reg, reg, prio_tc, priority);
	err = mlx5_stat_read_register(dev, mdev, MLX5_REG_PPCNT, reg, sizeof(reg));
	if (err)
		return err;

	for (term = terms; term < terms + ARRAY_SIZE(terms); term++)
		if (term->group == group)
			values[term->counter] += be64_to_cpup((void *)reg + term->offset);
	if (group == MLX5_PHYSICAL_LAYER_COUNTERS_GROUP)
		values[RDMASTAT_LINK_DOWN_EVENTS] +=
			MLX5_GET(ppcnt_reg, reg, counter_set.phys_layer_cntrs.link_down_events);
	return 0;
}

static int add_port(struct mlx5_stat_dev *dev, struct mlx5_core_dev *mdev, u8 port, u64 *values)
{
	static const u8 groups[] = {
		MLX5_IEEE_802_3_COUNTERS_GROUP,
		MLX5_RFC_2863_COUNTERS_GROUP,
		MLX5_PHYSICAL_LAYER_COUNTERS_GROUP,
	};
	int i, err = 0;

	for (i = 0; !err && i < ARRAY_SIZE(groups); i++)
		err = add_group(dev, mdev, port, groups[i], 0, values);
	for (i = 0; !err && i < NUM_PRIORITIES; i++)
		err = add_group(dev, mdev, port, MLX5_PER_PRIORITY_COUNTERS_GROUP, i, values);
	return err;
}

static int query_ethernet(void *priv, u32 port, u64 *values)
{
	struct mlx5_stat_dev *dev = priv;
	struct mlx5_core_dev *peer, *mdev = dev->mdev;
	int err, i = 0;

	if (!mlx5_stat_has_ppcnt(mdev) || (dev->bonded && !MLX5_ESWITCH_MANAGER(mdev)) ||
	    (mlx5_core_mp_enabled(mdev) && port != mlx5_core_native_port_num(mdev)))
		return -EOPNOTSUPP;
	if (MLX5_CAP_GEN(mdev, num_ports) == 1)
		port = 1;

	err = add_port(dev, mdev, port, values);
	/* An eswitch manager ends its bond, and so this device, before it leaves. */
	while (!err && dev->bonded && (peer = compat_mlx5_next_peer(mdev, &i)))
		err = add_port(dev, peer, port, values);
	return err;
}

static u8 width_of(u16 lanes)
{
	if (lanes & MLX5_PTYS_WIDTH_1X)
		return IB_WIDTH_1X;
	if (lanes & MLX5_PTYS_WIDTH_2X)
		return IB_WIDTH_2X;
	if (lanes & MLX5_PTYS_WIDTH_4X)
		return IB_WIDTH_4X;
	if (lanes & MLX5_PTYS_WIDTH_8X)
		return IB_WIDTH_8X;
	return lanes & MLX5_PTYS_WIDTH_12X ? IB_WIDTH_12X : IB_WIDTH_4X;
}

/* On InfiniBand the driver takes five commands, since it wants the MTUs and the lanes too. */
static int query_state(void *priv, u32 port, struct ib_port_attr *attr)
{
	u32 out[MLX5_ST_SZ_DW(query_hca_vport_context_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_hca_vport_context_in)] = {};
	u32 ptys[MLX5_ST_SZ_DW(ptys_reg)] = {};
	struct mlx5_stat_dev *dev = priv;
	struct mlx5_core_dev *mdev = dev->mdev;
	int err;

	if (MLX5_CAP_GEN(mdev, port_type) != MLX5_CAP_PORT_TYPE_IB || !MLX5_CAP_GEN(mdev, ib_virt))
		return -EOPNOTSUPP;

	MLX5_SET(query_hca_vport_context_in, in, opcode, MLX5_CMD_OP_QUERY_HCA_VPORT_CONTEXT);
	if (MLX5_CAP_GEN(mdev, num_ports) > 1)
		MLX5_SET(query_hca_vport_context_in, in, port_num, port);
	err = mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out));
	if (err)
		return err;

	MLX5_SET(ptys_reg, ptys, local_port, port);
	MLX5_SET(ptys_reg, ptys, proto_mask, MLX5_PTYS_IB);
	err = mlx5_stat_read_register(dev, mdev, MLX5_REG_PTYS, ptys, sizeof(ptys));
	if (err)
		return err;

	attr->state = MLX5_GET(query_hca_vport_context_out, out, hca_vport_context.vport_state);
	attr->phys_state = MLX5_GET(query_hca_vport_context_out, out,
				    hca_vport_context.port_physical_state);
	attr->active_width = width_of(MLX5_GET(ptys_reg, ptys, ib_link_width_oper));
	attr->active_speed = MLX5_GET(ptys_reg, ptys, ib_proto_oper);
	return 0;
}

const struct rdmastat_link_ops mlx5_stat_link_ops = {
	.query_state = query_state,
	.query_ethernet = query_ethernet,
};
