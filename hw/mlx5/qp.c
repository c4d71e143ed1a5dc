// SPDX-License-Identifier: GPL-2.0
/* Why a QP has failed: a responder's errors raise events, and its context keeps a syndrome. */
#include <compat/mlx5.h>
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>

#include "mlx5.h"

/* A flush is the effect of a failure, and so is left unknown. */
static const u8 status_of_syndrome[] = {
	[MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR]		= IB_WC_LOC_LEN_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR]		= IB_WC_LOC_QP_OP_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_PROT_ERR]		= IB_WC_LOC_PROT_ERR,
	[MLX5_CQE_SYNDROME_MW_BIND_ERR]			= IB_WC_MW_BIND_ERR,
	[MLX5_CQE_SYNDROME_BAD_RESP_ERR]		= IB_WC_BAD_RESP_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR]		= IB_WC_LOC_ACCESS_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR]	= IB_WC_REM_INV_REQ_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR]		= IB_WC_REM_ACCESS_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_OP_ERR]		= IB_WC_REM_OP_ERR,
	[MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR]	= IB_WC_RETRY_EXC_ERR,
	[MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR]		= IB_WC_RNR_RETRY_EXC_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR]		= IB_WC_REM_ABORT_ERR,
};

/* As at the end of a CQE with an error. */
struct syndromes {
	u8 hardware[2];
	u8 vendor;
	u8 syndrome;
};

int mlx5_stat_query_qp(void *priv, u32 qpn, struct rdmastat_qp_status *status)
{
	u32 out[COMPAT_MLX5_QUERY_QP_OUT_SIZE / sizeof(u32)] = {};
	const struct syndromes *found = (void *)out + COMPAT_MLX5_SYNDROMES_OFFSET;
	u32 in[MLX5_ST_SZ_DW(query_qp_in)] = {};
	struct mlx5_stat_dev *dev = priv;
	bool extended = compat_mlx5_has_syndromes(dev->mdev);
	int state, err;

	MLX5_SET(query_qp_in, in, opcode, MLX5_CMD_OP_QUERY_QP);
	MLX5_SET(query_qp_in, in, qpn, qpn);
	if (extended)
		compat_mlx5_ask_for_extension(in);
	err = mlx5_stat_command(dev, in, sizeof(in), out, sizeof(out));
	if (err)
		return err;

	state = MLX5_GET(query_qp_out, out, qpc.state);
	status->failed = state == MLX5_QP_STATE_ERR || state == MLX5_QP_STATE_SQER;
	status->has_acked_psn = true;
	status->acked_psn = MLX5_GET(query_qp_out, out, qpc.last_acked_psn);
	if (extended && found->syndrome < ARRAY_SIZE(status_of_syndrome)) {
		status->cause = status_of_syndrome[found->syndrome];
		status->vendor_err = found->vendor;
	}
	return 0;
}

/* In an interrupt. */
int mlx5_stat_on_event(struct notifier_block *events, unsigned long type, void *data)
{
	struct mlx5_stat_dev *dev = container_of(events, struct mlx5_stat_dev, events);
	const struct mlx5_eqe *eqe = data;
	u32 qpn;
	u8 cause;

	switch (type) {
	case MLX5_EVENT_TYPE_WQ_CATAS_ERROR:
		cause = RDMASTAT_CAUSE_QP_FATAL;
		break;
	case MLX5_EVENT_TYPE_WQ_INVAL_REQ_ERROR:
		cause = RDMASTAT_CAUSE_QP_REQ_ERR;
		break;
	case MLX5_EVENT_TYPE_WQ_ACCESS_ERROR:
		cause = RDMASTAT_CAUSE_QP_ACCESS_ERR;
		break;
	default:
		return NOTIFY_DONE;
	}
	if (eqe->data.qp_srq.type != MLX5_EVENT_QUEUE_TYPE_QP)
		return NOTIFY_DONE;

	qpn = be32_to_cpu(eqe->data.qp_srq.qp_srq_n) & GENMASK(23, 0);
	rdmastat_qp_error(rdmastat_qp_by_number(dev->ibdev, qpn), cause, RDMASTAT_ACKED_UNKNOWN);
	return NOTIFY_OK;
}
