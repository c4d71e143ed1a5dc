/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MLX5_MLX5_H
#define _RDMASTAT_MLX5_MLX5_H

#include <linux/mlx5/driver.h>
#include <linux/mlx5/fs.h>
#include <rdmastat/provider.h>

/* Which groups of counters the firmware has. */
enum {
	MLX5_STAT_OUT_OF_SEQ	= BIT(0),
	MLX5_STAT_RETRANS	= BIT(1),
	MLX5_STAT_ERRORS	= BIT(2),
	MLX5_STAT_CONGESTION	= BIT(3),
	MLX5_STAT_ICRC		= BIT(4),
	MLX5_STAT_VPORT		= BIT(5),
};

struct mlx5_stat_dev {
	struct ib_device *ibdev;
	struct mlx5_core_dev *mdev;
	struct notifier_block events;
	bool bonded;
	bool timed_out;
	/* One for each port. */
	u8 default_sets[];
};

extern const struct rdmastat_family mlx5_stat_q_family;
extern const struct rdmastat_family mlx5_stat_congestion_family;
extern const struct rdmastat_family mlx5_stat_ppcnt_family;
extern const struct rdmastat_family mlx5_stat_vport_family;
extern const struct rdmastat_family mlx5_stat_affiliated_family;
extern const struct rdmastat_family mlx5_stat_eswitch_q_family;
extern const struct rdmastat_family mlx5_stat_eswitch_congestion_family;
extern const struct rdmastat_family mlx5_stat_eswitch_ppcnt_family;
extern const struct rdmastat_family mlx5_stat_representor_family;
extern const struct rdmastat_family mlx5_stat_eswitch_set_family;
extern const struct rdmastat_link_ops mlx5_stat_link_ops;
extern const struct rdmastat_direct_ops mlx5_stat_devx_ops;
extern const struct rdmastat_meter_ops mlx5_stat_meter_ops;

int mlx5_stat_command(struct mlx5_stat_dev *dev, void *in, int in_size, void *out, int out_size);
int mlx5_stat_admit(void *priv, bool timed_out);
int mlx5_stat_read_register(struct mlx5_stat_dev *dev, struct mlx5_core_dev *mdev, u16 id,
			    void *reg, int size);
bool mlx5_stat_has_ppcnt(struct mlx5_core_dev *mdev);
int mlx5_stat_query_qp(void *priv, u32 qpn, struct rdmastat_qp_status *status);
int mlx5_stat_on_event(struct notifier_block *events, unsigned long type, void *data);
int mlx5_stat_query_set(void *priv, u32 id, void *state, u64 *values);
enum rdmastat_flow_binding mlx5_stat_decode_flow(const struct ib_flow_attr *attr,
						 struct ib_udata *udata, unsigned int nth,
						 struct rdmastat_flow_labels *labels);
int mlx5_stat_query_flow_counter(struct mlx5_stat_dev *dev, struct mlx5_fc *counter, u64 *packets,
				 u64 *bytes);
enum rdmastat_obstacle mlx5_stat_find_offload(struct mlx5_core_dev *mdev);
int mlx5_stat_find_default_set(struct ib_device *ibdev, struct mlx5_core_dev *mdev, u32 port);

#endif
