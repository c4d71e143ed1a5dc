/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in mlx5's firmware interface header. */
#ifndef _RDMASTAT_COMPAT_MLX5_H
#define _RDMASTAT_COMPAT_MLX5_H

#include <compat/config.h>
#include <linux/mlx5/device.h>

/* Older headers have the field, the last before this one, as reserved. */
#ifdef HAVE_MLX5_RNR_RETRIES_EXCEEDED
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	MLX5_BYTE_OFF(query_q_counter_out, req_rnr_retries_exceeded)
#else
#define COMPAT_MLX5_RNR_RETRIES_OFFSET \
	(MLX5_BYTE_OFF(query_q_counter_out, resp_local_length_error) - 4)
#endif

#endif
