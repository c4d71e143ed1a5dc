// SPDX-License-Identifier: GPL-2.0
#include <linux/mlx5/fs.h>

static_assert(sizeof_field(struct mlx5_flow_destination, counter_id));
