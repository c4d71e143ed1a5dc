// SPDX-License-Identifier: GPL-2.0
#include <linux/mlx5/device.h>

static_assert(MLX5_BYTE_OFF(query_q_counter_out, req_rnr_retries_exceeded));
