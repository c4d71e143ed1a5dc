// SPDX-License-Identifier: GPL-2.0
/*
 * mlx5's counters and the commands that read them. mlx5_cmd_do() is used where
 * it can be, because mlx5_cmd_exec() logs every refusal.
 */
#include <compat/mlx5.h>
#include <linux/mlx5/port.h>
#include <linux/slab.h>

#include "mlx5.h"

#define Q_OFFSET(field)	MLX5_BYTE_OFF(query_q_counter_out, field)
#define Q_FIELD(field, feature)		Q_COUNTER(#field, Q_OFFSET(field), feature, 0)
#define ERROR_FIELD(field, flags)	Q_COUNTER(#field, Q_OFFSET(field), MLX5_STAT_ERRORS, flags)
#define RARE_FIELD(field)		ERROR_FIELD(field, RDMASTAT_RARE)

#define Q_COUNTER(name, offset, feature, flags) \
	{ name, offset, feature, 32, RDMASTAT_EVENTS, flags },

static const struct rdmastat_counter q_counters[] = {
#include "q_fields.def"
	RARE_FIELD(req_local_length_error)
	RARE_FIELD(resp_local_qp_error)
	RARE_FIELD(local_operation_error)
	RARE_FIELD(resp_local_protection)
	RARE_FIELD(req_local_protection)
	RARE_FIELD(req_mw_binding)
	RARE_FIELD(req_bad_response)
	RARE_FIELD(resp_remote_invalid_request)
	RARE_FIELD(req_remote_operation_errors)
	RARE_FIELD(cq_overflow)
};

/* Firmware adds up all the sets of the function that a port represents. */
#undef Q_COUNTER
#define Q_COUNTER(name, offset, feature, ...) \
	{ "vport_" name, offset, feature, 32, RDMASTAT_EVENTS, RDMASTAT_SUM },

static const struct rdmastat_counter representor_counters[] = {
#include "q_fields.def"
};

#define NUM_DRIVER_Q_COUNTERS	ARRAY_SIZE(representor_counters)

#define CONGESTION_COUNTER(field)						\
	{ #field, MLX5_BYTE_OFF(query_cong_statistics_out, field##_high),	\
	  MLX5_STAT_CONGESTION, 64, RDMASTAT_PACKETS }

static const struct rdmastat_counter congestion_counters[] = {
	CONGESTION_COUNTER(rp_cnp_ignored),
	CONGESTION_COUNTER(rp_cnp_handled),
	CONGESTION_COUNTER(np_ecn_marked_roce_packets),
	CONGESTION_COUNTER(np_cnp_sent),
};

#define PPCNT_OFFSET(field) \
	MLX5_BYTE_OFF(ppcnt_reg, counter_set.eth_extended_cntrs_grp_data_layout.field)

static const struct rdmastat_counter ppcnt_counters[] = {
	{ "rx_icrc_encapsulated", PPCNT_OFFSET(rx_icrc_encapsulated_high),
	  MLX5_STAT_ICRC, 64, RDMASTAT_PACKETS },
};

#define VPORT_COUNTER(name, field, unit)				\
	{ name, MLX5_BYTE_OFF(query_vport_counter_out, field),		\
	  MLX5_STAT_VPORT, 64, unit, RDMASTAT_OPTIONAL }
#define VPORT_PACKETS(name, traffic)	VPORT_COUNTER(name, traffic.packets, RDMASTAT_PACKETS)
#define VPORT_BYTES(name, traffic)	VPORT_COUNTER(name, traffic.octets, RDMASTAT_BYTES)

/* The names are ethtool's. */
static const struct rdmastat_counter vport_counters[] = {
	VPORT_PACKETS("rx_vport_rdma_unicast_packets", received_ib_unicast),
	VPORT_BYTES("rx_vport_rdma_unicast_bytes", received_ib_unicast),
	VPORT_PACKETS("tx_vport_rdma_unicast_packets", transmitted_ib_unicast),
	VPORT_BYTES("tx_vport_rdma_unicast_bytes", transmitted_ib_unicast),
	VPORT_PACKETS("rx_vport_rdma_multicast_packets", received_ib_multicast),
	VPORT_BYTES("rx_vport_rdma_multicast_bytes", received_ib_multicast),
	VPORT_PACKETS("tx_vport_rdma_multicast_packets", transmitted_ib_multicast),
	VPORT_BYTES("tx_vport_rdma_multicast_bytes", transmitted_ib_multicast),
};

static int decode(const struct rdmastat_family *family, const void *reply, u64 *values)
{
	unsigned int i;

	for (i = 0; i < family->num_counters; i++) {
		const void *field = reply + family->counters[i].offset;

		values[i] = family->counters[i].width == 32 ? be32_to_cpup(field) :
							      be64_to_cpup(field);
	}
	return family->num_counters;
}

/*
 * A command that times out keeps its slot until firmware answers after all. Were
 * we to go on asking, the driver would in the end have none for QPs.
 */
static int check_slots(struct mlx5_stat_dev *dev)
{
	unsigned long free = READ_ONCE(compat_mlx5_cmd_vars(dev->mdev)->bitmask);
	int slots = compat_mlx5_cmd_vars(dev->mdev)->max_reg_cmds;

	return READ_ONCE(dev->timed_out) && hweight_long(free) <= slots * 3 / 4 ? -EBUSY : 0;
}

int mlx5_stat_admit(void *priv, bool timed_out)
{
	struct mlx5_stat_dev *dev = priv;

	if (timed_out)
		WRITE_ONCE(dev->timed_out, true);
	return check_slots(dev);
}

static int note_result(struct mlx5_stat_dev *dev, int err)
{
	unsigned long free = READ_ONCE(compat_mlx5_cmd_vars(dev->mdev)->bitmask);

	if (err == -ETIMEDOUT)
		WRITE_ONCE(dev->timed_out, true);
	else if (hweight_long(free) >= compat_mlx5_cmd_vars(dev->mdev)->max_reg_cmds)
		WRITE_ONCE(dev->timed_out, false);
	return err;
}

int mlx5_stat_command(struct mlx5_stat_dev *dev, void *in, int in_size, void *out, int out_size)
{
	return check_slots(dev) ?:
	       note_result(dev, mlx5_cmd_do(dev->mdev, in, in_size, out, out_size));
}

/* @mdev is that of @dev, or another member of its bond. */
int mlx5_stat_read_register(struct mlx5_stat_dev *dev, struct mlx5_core_dev *mdev, u16 id,
			    void *reg, int size)
{
	return check_slots(dev) ?:
	       note_result(dev, mlx5_access_reg(mdev, reg, size, reg, size, id, 0, 0, false));
}

int mlx5_stat_query_set(void *priv, u32 id, void *state, u64 *values)
{
	u32 out[MLX5_ST_SZ_DW(query_q_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_q_counter_in)] = {};
	struct mlx5_stat_dev *dev = priv;

	MLX5_SET(query_q_counter_in, in, opcode, MLX5_CMD_OP_QUERY_Q_COUNTER);
	MLX5_SET(query_q_counter_in, in, counter_set_id, id);
	return mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out)) ?:
	       decode(&mlx5_stat_q_family, out, values);
}

int mlx5_stat_query_flow_counter(struct mlx5_stat_dev *dev, struct mlx5_fc *counter, u64 *packets,
				 u64 *bytes)
{
	return check_slots(dev) ?:
	       note_result(dev, mlx5_fc_query(dev->mdev, counter, packets, bytes));
}

static int query_default_set(void *priv, u32 port, u64 *values)
{
	struct mlx5_stat_dev *dev = priv;

	return mlx5_stat_query_set(dev, dev->default_sets[port - 1], NULL, values);
}

/* Only mlx5_core knows the members of a bond, whose counts are added up. */
static int query_bond_congestion(struct mlx5_stat_dev *dev, u64 *values)
{
	size_t offsets[ARRAY_SIZE(congestion_counters)];
	int i;

	for (i = 0; i < ARRAY_SIZE(offsets); i++)
		offsets[i] = congestion_counters[i].offset;
	return check_slots(dev) ?:
	       note_result(dev, mlx5_lag_query_cong_counters(dev->mdev, values, i, offsets)) ?: i;
}

static int query_congestion(void *priv, u32 port, u64 *values)
{
	u64 out[MLX5_ST_SZ_QW(query_cong_statistics_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_cong_statistics_in)] = {};
	struct mlx5_stat_dev *dev = priv;

	if (mlx5_lag_is_active(dev->mdev))
		return query_bond_congestion(dev, values);

	MLX5_SET(query_cong_statistics_in, in, opcode, MLX5_CMD_OP_QUERY_CONG_STATISTICS);
	return mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out)) ?:
	       decode(&mlx5_stat_congestion_family, out, values);
}

static int query_ppcnt(void *priv, u32 port, u64 *values)
{
	u64 reg[MLX5_ST_SZ_QW(ppcnt_reg)] = {};
	struct mlx5_stat_dev *dev = priv;

	/* For any port, as the driver does. */
	MLX5_SET(ppcnt_reg, reg, local_port, 1);
	MLX5_SET(ppcnt_reg, reg, grp, MLX5_ETHERNET_EXTENDED_COUNTERS_GROUP);
	return mlx5_stat_read_register(dev, dev->mdev, MLX5_REG_PPCNT, reg, sizeof(reg)) ?:
	       decode(&mlx5_stat_ppcnt_family, reg, values);
}

static int query_vport(void *priv, u32 port, u64 *values)
{
	u64 out[MLX5_ST_SZ_QW(query_vport_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_vport_counter_in)] = {};
	struct mlx5_stat_dev *dev = priv;

	MLX5_SET(query_vport_counter_in, in, opcode, MLX5_CMD_OP_QUERY_VPORT_COUNTER);
	if (MLX5_CAP_GEN(dev->mdev, num_ports) > 1)
		MLX5_SET(query_vport_counter_in, in, port_num, port);
	return mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out)) ?:
	       decode(&mlx5_stat_vport_family, out, values);
}

const struct rdmastat_family mlx5_stat_q_family = {
	.name = "q",
	.counters = q_counters,
	.num_counters = ARRAY_SIZE(q_counters),
	.query = query_default_set,
};

const struct rdmastat_family mlx5_stat_congestion_family = {
	.name = "congestion",
	.counters = congestion_counters,
	.num_counters = ARRAY_SIZE(congestion_counters),
	.query = query_congestion,
};

const struct rdmastat_family mlx5_stat_ppcnt_family = {
	.name = "ppcnt",
	.counters = ppcnt_counters,
	.num_counters = ARRAY_SIZE(ppcnt_counters),
	.query = query_ppcnt,
};

const struct rdmastat_family mlx5_stat_vport_family = {
	.name = "vport",
	.counters = vport_counters,
	.num_counters = ARRAY_SIZE(vport_counters),
	.query = query_vport,
};

/* Only the driver knows which function or vport to ask for these. */
#define BY_DRIVER(family, its_scope, table, num)			\
	const struct rdmastat_family mlx5_stat_##family##_family = {	\
		.name = #family,					\
		.scope = RDMASTAT_SCOPE_##its_scope,			\
		.counters = table,					\
		.num_counters = num,					\
		.by_driver = true,					\
	}

BY_DRIVER(affiliated, PORT, congestion_counters, ARRAY_SIZE(congestion_counters));
BY_DRIVER(eswitch_q, DEVICE, q_counters, NUM_DRIVER_Q_COUNTERS);
BY_DRIVER(eswitch_congestion, DEVICE, congestion_counters, ARRAY_SIZE(congestion_counters));
BY_DRIVER(eswitch_ppcnt, DEVICE, ppcnt_counters, ARRAY_SIZE(ppcnt_counters));
BY_DRIVER(representor, PORT, representor_counters, ARRAY_SIZE(representor_counters));

/* A set there has its port's names, and begins with the same fields as any other. */
const struct rdmastat_family mlx5_stat_eswitch_set_family = {
	.name = "q",
	.counters = representor_counters,
	.num_counters = ARRAY_SIZE(representor_counters),
};
