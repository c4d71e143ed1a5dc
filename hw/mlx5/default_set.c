// SPDX-License-Identifier: GPL-2.0
/*
 * mlx5_ib keeps the id of a port's default counter set to itself, but gives it to
 * every unbound QP at INIT. So make such a QP, and ask the firmware about it.
 */
#include "mlx5.h"

static int query_qp_set(struct mlx5_core_dev *mdev, u32 qpn)
{
	u32 out[MLX5_ST_SZ_DW(query_qp_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_qp_in)] = {};

	MLX5_SET(query_qp_in, in, opcode, MLX5_CMD_OP_QUERY_QP);
	MLX5_SET(query_qp_in, in, qpn, qpn);
	return mlx5_cmd_do(mdev, in, sizeof(in), out, sizeof(out)) ?:
	       MLX5_GET(query_qp_out, out, qpc.counter_set_id);
}

static int ask_with_qp(struct mlx5_core_dev *mdev, struct ib_pd *pd, struct ib_cq *cq, u32 port)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = port };
	struct ib_qp_init_attr init_attr = {
		.qp_type = IB_QPT_RC,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	struct ib_qp *qp;
	int ret;

	qp = ib_create_qp(pd, &init_attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	ret = ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX |
				      IB_QP_ACCESS_FLAGS) ?:
	      query_qp_set(mdev, qp->qp_num);
	ib_destroy_qp(qp);
	return ret;
}

/* Returns the id, or a negative errno. */
int mlx5_stat_find_default_set(struct ib_device *ibdev, struct mlx5_core_dev *mdev, u32 port)
{
	struct ib_cq_init_attr cq_attr = { .cqe = 2 };
	struct ib_pd *pd;
	struct ib_cq *cq;
	int ret;

	pd = ib_alloc_pd(ibdev, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);

	cq = ib_create_cq(ibdev, NULL, NULL, NULL, &cq_attr);
	if (IS_ERR(cq)) {
		ret = PTR_ERR(cq);
	} else {
		ret = ask_with_qp(mdev, pd, cq, port);
		ib_destroy_cq(cq);
	}
	ib_dealloc_pd(pd);
	return ret;
}
