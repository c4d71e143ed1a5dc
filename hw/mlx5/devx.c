// SPDX-License-Identifier: GPL-2.0
/*
 * DEVX, by which applications write firmware's commands themselves. A QP names its counter
 * set as it leaves RESET, and a DCT as it is made. The commands are untrusted, and may be
 * as short as their header.
 */
#include <compat/mlx5.h>
#include <linux/mlx5/qp.h>
#include <linux/uaccess.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/uverbs_ioctl.h>

#include "mlx5.h"

static enum ib_qp_type type_of(const void *qpc)
{
	switch (MLX5_GET(qpc, qpc, st)) {
	case MLX5_QP_ST_RC:
		return IB_QPT_RC;
	case MLX5_QP_ST_UC:
		return IB_QPT_UC;
	case MLX5_QP_ST_UD:
		return IB_QPT_UD;
	case MLX5_QP_ST_XRC:
		return IB_QPT_XRC_INI;
	default:
		return IB_QPT_DRIVER;
	}
}

static void set_state(struct rdmastat_direct_state *state, enum ib_qp_state to)
{
	state->attr.qp_state = to;
	state->mask |= IB_QP_STATE;
}

/* We serve devices of one port. A bond has other numbers in the commands. */
static void set_port(struct rdmastat_direct_state *state)
{
	state->attr.port_num = 1;
	state->mask |= IB_QP_PORT;
}

static void read_peer(struct rdmastat_direct_state *state, const void *qpc)
{
	const void *ads = MLX5_ADDR_OF(qpc, qpc, primary_address_path);
	struct rdma_ah_attr *path = &state->attr.ah_attr;

	path->ib.dlid = MLX5_GET(ads, ads, rlid);
	path->ah_flags = MLX5_GET(ads, ads, grh) ? IB_AH_GRH : 0;
	path->grh.sgid_index = MLX5_GET(ads, ads, src_addr_index);
	memcpy(path->grh.dgid.raw, MLX5_ADDR_OF(ads, ads, rgid_rip), sizeof(path->grh.dgid));
	state->attr.dest_qp_num = MLX5_GET(qpc, qpc, remote_qpn);
	state->mask |= IB_QP_AV | IB_QP_DEST_QPN;
}

static bool decode_create(void *in, size_t length, struct rdmastat_command *command)
{
	struct rdmastat_direct_state *state = &command->state;

	switch (MLX5_GET(general_obj_in_cmd_hdr, in, opcode)) {
	case MLX5_CMD_OP_CREATE_QP:
		if (length < MLX5_ST_SZ_BYTES(create_qp_in))
			return false;
		state->type = type_of(MLX5_ADDR_OF(create_qp_in, in, qpc));
		set_state(state, IB_QPS_RESET);
		return true;
	case MLX5_CMD_OP_CREATE_DCT:
		if (length < MLX5_ST_SZ_BYTES(create_dct_in))
			return false;
		state->type = IB_QPT_DRIVER;
		set_state(state, IB_QPS_RTR);
		set_port(state);
		command->set_id = MLX5_ADDR_OF(create_dct_in, in, dct_context_entry.counter_set_id);
		return true;
	default:
		return false;
	}
}

/* These commands all have one layout. */
static bool decode_with_context(void *in, struct rdmastat_command *command)
{
	struct rdmastat_direct_state *state = &command->state;
	void *qpc = MLX5_ADDR_OF(rts2rts_qp_in, in, qpc);

	switch (MLX5_GET(rts2rts_qp_in, in, opcode)) {
	case MLX5_CMD_OP_RST2INIT_QP:
		set_state(state, IB_QPS_INIT);
		set_port(state);
		command->set_id = MLX5_ADDR_OF(qpc, qpc, counter_set_id);
		return true;
	case MLX5_CMD_OP_INIT2RTR_QP:
		set_state(state, IB_QPS_RTR);
		read_peer(state, qpc);
		return true;
	case MLX5_CMD_OP_RTR2RTS_QP:
		set_state(state, IB_QPS_RTS);
		state->attr.sq_psn = MLX5_GET(qpc, qpc, next_send_psn);
		state->mask |= IB_QP_SQ_PSN;
		return true;
	case MLX5_CMD_OP_RTS2RTS_QP:
		if (MLX5_GET(rts2rts_qp_in, in, opt_param_mask) & MLX5_QP_OPTPAR_COUNTER_SET_ID)
			command->set_id = MLX5_ADDR_OF(qpc, qpc, counter_set_id);
		fallthrough;
	case MLX5_CMD_OP_SQERR2RTS_QP:
		set_state(state, IB_QPS_RTS);
		return true;
	default:
		return false;
	}
}

static bool decode_modify(void *in, size_t length, struct rdmastat_command *command)
{
	switch (MLX5_GET(general_obj_in_cmd_hdr, in, opcode)) {
	case MLX5_CMD_OP_2ERR_QP:
		set_state(&command->state, IB_QPS_ERR);
		return true;
	case MLX5_CMD_OP_2RST_QP:
		set_state(&command->state, IB_QPS_RESET);
		return true;
	default:
		return length >= MLX5_ST_SZ_BYTES(rts2rts_qp_in) &&
		       decode_with_context(in, command);
	}
}

static bool decode(void *priv, struct uverbs_attr_bundle *attrs, bool creates,
		   struct rdmastat_command *command)
{
	u16 handle = creates ? MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE :
			       MLX5_IB_ATTR_DEVX_OBJ_MODIFY_HANDLE;
	u16 attr = creates ? MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN :
			     MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN;
	int length = uverbs_attr_get_len(attrs, attr);
	void *in;

	if (length < (int)MLX5_ST_SZ_BYTES(general_obj_in_cmd_hdr))
		return false;

	in = uverbs_attr_get_alloced_ptr(attrs, attr);
	command->uobject = uverbs_attr_get_uobject(attrs, handle);
	/* Such a command is for another function. */
	if (IS_ERR(command->uobject) || MLX5_GET(general_obj_in_cmd_hdr, in, vhca_tunnel_id))
		return false;
	return creates ? decode_create(in, length, command) : decode_modify(in, length, command);
}

static bool identify(void *priv, const void *object, u32 *qpn, bool *stateless)
{
	struct mlx5_stat_dev *dev = priv;
	struct compat_mlx5_devx_obj head;

	if (copy_from_kernel_nofault(&head, object, sizeof(head)) || head.ibdev != dev->ibdev)
		return false;

	*qpn = lower_32_bits(head.id);
	*stateless = upper_32_bits(head.id) == MLX5_CMD_OP_CREATE_DCT;
	return *stateless || upper_32_bits(head.id) == MLX5_CMD_OP_CREATE_QP;
}

static int describe_dct(struct mlx5_stat_dev *dev, u32 dctn, struct rdmastat_direct_state *state)
{
	u32 out[MLX5_ST_SZ_DW(query_dct_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_dct_in)] = {};
	int err;

	MLX5_SET(query_dct_in, in, opcode, MLX5_CMD_OP_QUERY_DCT);
	MLX5_SET(query_dct_in, in, dctn, dctn);
	err = mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out));
	if (err)
		return err;

	state->type = IB_QPT_DRIVER;
	state->set_id = MLX5_GET(query_dct_out, out, dct_context_entry.counter_set_id);
	set_state(state, IB_QPS_RTR);
	return 0;
}

static enum ib_qp_state state_of(const void *qpc)
{
	switch (MLX5_GET(qpc, qpc, state)) {
	case MLX5_QP_STATE_RST:
		return IB_QPS_RESET;
	case MLX5_QP_STATE_INIT:
		return IB_QPS_INIT;
	case MLX5_QP_STATE_RTR:
		return IB_QPS_RTR;
	case MLX5_QP_STATE_RTS:
		return IB_QPS_RTS;
	case MLX5_QP_STATE_SQER:
		return IB_QPS_SQE;
	case MLX5_QP_STATE_ERR:
		return IB_QPS_ERR;
	default:
		return IB_QPS_SQD;
	}
}

static int describe(void *priv, u32 qpn, bool stateless, struct rdmastat_direct_state *state)
{
	u32 out[MLX5_ST_SZ_DW(query_qp_out)] = {};
	const void *qpc = MLX5_ADDR_OF(query_qp_out, out, qpc);
	u32 in[MLX5_ST_SZ_DW(query_qp_in)] = {};
	int err;

	set_port(state);
	if (stateless)
		return describe_dct(priv, qpn, state);

	MLX5_SET(query_qp_in, in, opcode, MLX5_CMD_OP_QUERY_QP);
	MLX5_SET(query_qp_in, in, qpn, qpn);
	err = mlx5_stat_command(priv, in, sizeof(in), out, sizeof(out));
	if (err)
		return err;

	state->type = type_of(qpc);
	state->set_id = MLX5_GET(qpc, qpc, counter_set_id);
	set_state(state, state_of(qpc));
	if (state->attr.qp_state >= IB_QPS_RTR && MLX5_GET(qpc, qpc, remote_qpn))
		read_peer(state, qpc);
	return 0;
}

/* As the driver does, so that any user context may name it. */
static int alloc_set(void *priv)
{
	u32 out[MLX5_ST_SZ_DW(alloc_q_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(alloc_q_counter_in)] = {};
	int err;

	MLX5_SET(alloc_q_counter_in, in, opcode, MLX5_CMD_OP_ALLOC_Q_COUNTER);
	MLX5_SET(alloc_q_counter_in, in, uid, MLX5_SHARED_RESOURCE_UID);
	err = mlx5_stat_command(priv, in, sizeof(in), out, sizeof(out));
	if (err == -EREMOTEIO &&
	    MLX5_GET(alloc_q_counter_out, out, status) == MLX5_CMD_STAT_LIM_ERR)
		return -ENOMEM;
	return err ?: MLX5_GET(alloc_q_counter_out, out, counter_set_id) ?: -EIO;
}

const struct rdmastat_direct_ops mlx5_stat_devx_ops = {
	.object = MLX5_IB_OBJECT_DEVX_OBJ,
	.create = MLX5_IB_METHOD_DEVX_OBJ_CREATE,
	.modify = MLX5_IB_METHOD_DEVX_OBJ_MODIFY,
	.decode = decode,
	.identify = identify,
	.describe = describe,
	.alloc_set = alloc_set,
};
