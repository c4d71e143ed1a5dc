/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in mlx5's headers. */
#ifndef _RDMASTAT_COMPAT_MLX5_H
#define _RDMASTAT_COMPAT_MLX5_H

#include <compat/config.h>
#include <linux/mlx5/driver.h>
#include <linux/mlx5/eswitch.h>
#include <linux/mlx5/fs.h>
#include <linux/mlx5/vport.h>

/* Older headers have the field, the last before this one, as reserved. */
#ifdef HAVE_MLX5_RNR_RETRIES_EXCEEDED
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	MLX5_BYTE_OFF(query_q_counter_out, req_rnr_retries_exceeded)
#else
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	(MLX5_BYTE_OFF(query_q_counter_out, resp_local_length_error) - 4)
#endif

/*
 * Asking QUERY_QP for the extension of a QP's context, and the word in that with its
 * syndromes. Firmware can have them where the header has them as reserved.
 */
#ifdef HAVE_MLX5_QP_ERROR_SYNDROME
#define compat_mlx5_has_syndromes(mdev) \
	(MLX5_CAP_GEN(mdev, qpc_extension) && MLX5_CAP_GEN(mdev, qp_error_syndrome))
#define compat_mlx5_ask_for_extension(in)	MLX5_SET(query_qp_in, in, qpc_ext, 1)
#define COMPAT_MLX5_QUERY_QP_OUT_SIZE		MLX5_ST_SZ_BYTES(query_qp_out)
#define COMPAT_MLX5_SYNDROMES_OFFSET						\
	(MLX5_BYTE_OFF(query_qp_out, qp_pas_or_qpc_ext_and_pas) +		\
	 MLX5_BYTE_OFF(qp_context_extension, error_syndrome))
#else
static inline bool compat_mlx5_cap_bit(const struct mlx5_core_dev *mdev, unsigned int bit)
{
	return ((const u8 *)mdev->caps.hca[MLX5_CAP_GENERAL]->cur)[bit / 8] & 0x80 >> bit % 8;
}

#define compat_mlx5_has_syndromes(mdev) \
	(compat_mlx5_cap_bit(mdev, 0x122) && compat_mlx5_cap_bit(mdev, 0x273))
#define compat_mlx5_ask_for_extension(in)	(((u8 *)(in))[8] |= 0x80)
#define COMPAT_MLX5_QUERY_QP_OUT_SIZE		0x1d0
#define COMPAT_MLX5_SYNDROMES_OFFSET		0x11c
#endif

/* The start of mlx5_ib's private DEVX object. @id has the opcode that made it, and its number. */
struct compat_mlx5_devx_obj {
	const struct ib_device *ibdev;
	u64 id;
};

static inline void compat_mlx5_set_counter(struct mlx5_flow_destination *to,
					   struct mlx5_fc *counter)
{
#ifdef HAVE_MLX5_FLOW_COUNTER_ID
	to->counter_id = mlx5_fc_id(counter);
#else
	to->counter = counter;
#endif
}

/* Older headers have no name for this type of object. */
#define compat_mlx5_has_macsec(mdev)	(MLX5_CAP_GEN_64(mdev, general_obj_types) & BIT_ULL(0x27))

/* The other members of a bond, one at each call. *@i starts at 0. */
static inline struct mlx5_core_dev *compat_mlx5_next_peer(struct mlx5_core_dev *mdev, int *i)
{
#ifdef HAVE_MLX5_LAG_NEXT_PEER
	return mlx5_lag_get_next_peer_mdev(mdev, i);
#else
	return (*i)++ ? NULL : mlx5_lag_get_peer_mdev(mdev);
#endif
}

/* In switchdev mode, the port of the RDMA device that is the physical one. */
static inline u32 compat_mlx5_uplink_port(struct mlx5_core_dev *mdev)
{
	if (!IS_ENABLED(CONFIG_MLX5_ESWITCH))
		return 0;
	return mlx5_eswitch_vport_rep(mdev->priv.eswitch, MLX5_VPORT_UPLINK)->vport_index + 1;
}

/* Has bitmask, of the free command slots, and max_reg_cmds. */
#ifdef HAVE_MLX5_CMD_VARS
#define compat_mlx5_cmd_vars(mdev)	(&(mdev)->cmd.vars)
#else
#define compat_mlx5_cmd_vars(mdev)	(&(mdev)->cmd)
#endif

#endif
