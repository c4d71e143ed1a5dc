/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in mlx5's headers. */
#ifndef _RDMASTAT_COMPAT_MLX5_H
#define _RDMASTAT_COMPAT_MLX5_H

#include <compat/config.h>
#include <linux/mlx5/driver.h>

/* Older headers have the field, the last before this one, as reserved. */
#ifdef HAVE_MLX5_RNR_RETRIES_EXCEEDED
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	MLX5_BYTE_OFF(query_q_counter_out, req_rnr_retries_exceeded)
#else
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	(MLX5_BYTE_OFF(query_q_counter_out, resp_local_length_error) - 4)
#endif

/* Has bitmask, of the free command slots, and max_reg_cmds. */
#ifdef HAVE_MLX5_CMD_VARS
#define compat_mlx5_cmd_vars(mdev)	(&(mdev)->cmd.vars)
#else
#define compat_mlx5_cmd_vars(mdev)	(&(mdev)->cmd)
#endif

#endif
