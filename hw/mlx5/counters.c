// SPDX-License-Identifier: GPL-2.0
/*
 * mlx5's counters and the commands that read them. mlx5_cmd_do() is used where
 * it can be, because mlx5_cmd_exec() logs every refusal.
 */
#include <compat/mlx5.h>
#include <linux/mlx5/port.h>
#include <linux/slab.h>

#include "mlx5.h"

#define Q_COUNTER(field, feature) \
	{ #field, MLX5_BYTE_OFF(query_q_counter_out, field), feature, 32 }
#define ERROR_COUNTER(field, flags)						\
	{ #field, MLX5_BYTE_OFF(query_q_counter_out, field), MLX5_STAT_ERRORS,	\
	  32, RDMASTAT_EVENTS, flags }

static const struct rdmastat_counter q_counters[] = {
	Q_COUNTER(rx_write_requests, 0),
	Q_COUNTER(rx_read_requests, 0),
	Q_COUNTER(rx_atomic_requests, 0),
	Q_COUNTER(rx_dct_connect, 0),
	Q_COUNTER(out_of_buffer, 0),
	Q_COUNTER(out_of_sequence, MLX5_STAT_OUT_OF_SEQ),
	Q_COUNTER(duplicate_request, MLX5_STAT_RETRANS),
	Q_COUNTER(rnr_nak_retry_err, MLX5_STAT_RETRANS),
	Q_COUNTER(packet_seq_err, MLX5_STAT_RETRANS),
	Q_COUNTER(implied_nak_seq_err, MLX5_STAT_RETRANS),
	Q_COUNTER(local_ack_timeout_err, MLX5_STAT_RETRANS),
	ERROR_COUNTER(resp_local_length_error, RDMASTAT_FAILURES),
	ERROR_COUNTER(resp_cqe_error, RDMASTAT_FAILURES),
	ERROR_COUNTER(req_cqe_error, RDMASTAT_FAILURES),
	ERROR_COUNTER(req_remote_invalid_request, RDMASTAT_FAILURES),
	ERROR_COUNTER(req_remote_access_errors, RDMASTAT_FAILURES),
	ERROR_COUNTER(resp_remote_access_errors, RDMASTAT_FAILURES),
	ERROR_COUNTER(resp_cqe_flush_error, RDMASTAT_FLUSHES),
	ERROR_COUNTER(req_cqe_flush_error, RDMASTAT_FLUSHES),
	ERROR_COUNTER(req_transport_retries_exceeded, RDMASTAT_FAILURES),
	{ "req_rnr_retries_exceeded", COMPAT_MLX5_RNR_RETRIES_OFFSET, MLX5_STAT_ERRORS, 32,
	  RDMASTAT_EVENTS, RDMASTAT_FAILURES },
	/* Whether these need the roce_accl capability is the driver's to say. */
	Q_COUNTER(roce_adp_retrans, 0),
	Q_COUNTER(roce_adp_retrans_to, 0),
	Q_COUNTER(roce_slow_restart, 0),
	Q_COUNTER(roce_slow_restart_cnps, 0),
	Q_COUNTER(roce_slow_restart_trans, 0),
};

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

	return mlx5_stat_query_set(dev, dev->default_set, NULL, values);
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

	MLX5_SET(ppcnt_reg, reg, local_port, 1);
	MLX5_SET(ppcnt_reg, reg, grp, MLX5_ETHERNET_EXTENDED_COUNTERS_GROUP);
	return check_slots(dev) ?:
	       note_result(dev, mlx5_access_reg(dev->mdev, reg, sizeof(reg), reg, sizeof(reg),
						MLX5_REG_PPCNT, 0, 0, false)) ?:
	       decode(&mlx5_stat_ppcnt_family, reg, values);
}

static int query_vport(void *priv, u32 port, u64 *values)
{
	u64 out[MLX5_ST_SZ_QW(query_vport_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_vport_counter_in)] = {};
	struct mlx5_stat_dev *dev = priv;

	MLX5_SET(query_vport_counter_in, in, opcode, MLX5_CMD_OP_QUERY_VPORT_COUNTER);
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
