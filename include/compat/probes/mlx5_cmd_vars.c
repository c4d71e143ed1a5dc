// SPDX-License-Identifier: GPL-2.0
#include <linux/mlx5/driver.h>

static_assert(sizeof_field(struct mlx5_cmd, vars.bitmask));
