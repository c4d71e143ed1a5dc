// SPDX-License-Identifier: GPL-2.0
#include <linux/mlx5/driver.h>

void *function = mlx5_lag_get_next_peer_mdev;
