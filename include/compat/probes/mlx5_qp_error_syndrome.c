// SPDX-License-Identifier: GPL-2.0
#include <linux/mlx5/device.h>

static_assert(MLX5_BYTE_OFF(cmd_hca_cap, qp_error_syndrome));
