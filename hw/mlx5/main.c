// SPDX-License-Identifier: GPL-2.0
/* The provider for NVIDIA ConnectX and BlueField adapters. */
#include <linux/mlx5/eswitch.h>
#include <linux/slab.h>

#include "mlx5.h"

/* Set ids have 8 bits, 0 is none, and one is the default set. */
#define MAX_SET_IDS	255

static bool devx = true;
module_param(devx, bool, 0444);
MODULE_PARM_DESC(devx, "Count the QPs that are made or moved through DEVX (default: 1)");

static int is_rdma_child(struct device *device, const void *parent)
{
	return device->parent == parent && str_has_prefix(dev_name(device), "mlx5_core.rdma.");
}

/*
 * A subfunction is itself on the auxiliary bus. Its RDMA child is looked up there,
 * since a parent does not list a child that is still being probed.
 */
static struct mlx5_core_dev *find_mdev(struct device *parent)
{
	struct mlx5_core_dev *mdev;
	struct device *child;

	if (!parent || !parent->bus)
		return NULL;
	if (dev_is_pci(parent))
		return dev_get_drvdata(parent);
	if (strcmp(parent->bus->name, "auxiliary"))
		return NULL;

	child = bus_find_device(parent->bus, NULL, parent, is_rdma_child);
	mdev = child ? container_of(child, struct mlx5_adev, adev.dev)->mdev : NULL;
	put_device(child);
	return mdev;
}

static u16 features(struct mlx5_core_dev *mdev)
{
	return (MLX5_CAP_GEN(mdev, out_of_seq_cnt) ? MLX5_STAT_OUT_OF_SEQ : 0) |
	       (MLX5_CAP_GEN(mdev, retransmission_q_counters) ? MLX5_STAT_RETRANS : 0) |
	       (MLX5_CAP_GEN(mdev, enhanced_error_q_counters) ? MLX5_STAT_ERRORS : 0) |
	       (MLX5_CAP_GEN(mdev, cc_query_allowed) ? MLX5_STAT_CONGESTION : 0) |
	       (MLX5_CAP_PCAM_FEATURE(mdev, rx_icrc_encapsulated_counter) ? MLX5_STAT_ICRC : 0) |
	       (MLX5_CAP_GEN(mdev, vport_counters) ? MLX5_STAT_VPORT : 0);
}

static const char *why_unsuitable(struct ib_device *ibdev, struct mlx5_core_dev *mdev)
{
	if (!mdev || mdev->device != ibdev->dev.parent || is_mdev_switchdev_mode(mdev))
		return "it is a representor or has no mlx5_core device";
	if (!ibdev->ops.alloc_hw_port_stats)
		return "it is an SMI device or has no Q counters";
	if (ibdev->phys_port_cnt != 1 || mlx5_core_mp_enabled(mdev))
		return "it is a multiport device";
	return NULL;
}

static int mlx5_stat_attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{
	struct mlx5_core_dev *mdev = find_mdev(ibdev->dev.parent);
	struct mlx5_stat_dev *dev;
	int default_set;

	att->reason = why_unsuitable(ibdev, mdev);
	if (att->reason)
		return -EOPNOTSUPP;

	att->reason = "its default counter set cannot be found";
	default_set = mlx5_stat_find_default_set(ibdev, mdev);
	if (default_set <= 0)
		return default_set ?: -ENOENT;

	att->reason = "no memory";
	dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;

	dev->ibdev = ibdev;
	dev->mdev = mdev;
	dev->default_set = default_set;
	att->priv = dev;
	att->features = features(mdev);
	att->max_sets = min_t(u32, MLX5_CAP_GEN(mdev, max_qp_cnt), MAX_SET_IDS) - 1;
	att->default_set = default_set;
	att->meters = &mlx5_stat_meter_ops;
	if (MLX5_CAP_GEN(mdev, log_max_uctx)) {
		att->direct = devx ? &mlx5_stat_devx_ops : NULL;
		att->ignores_direct = !devx;
	}

	/* Before the driver, so that we know before the job does. */
	dev->events.notifier_call = mlx5_stat_on_event;
	dev->events.priority = 1;
	mlx5_notifier_register(mdev, &dev->events);
	return 0;
}

static void mlx5_stat_detach(void *priv)
{
	struct mlx5_stat_dev *dev = priv;

	mlx5_notifier_unregister(dev->mdev, &dev->events);
	kfree(dev);
}

static const struct rdmastat_family * const families[] = {
	&mlx5_stat_q_family,
	&mlx5_stat_congestion_family,
	&mlx5_stat_ppcnt_family,
	&mlx5_stat_vport_family,
};

static const struct rdmastat_set_ops sets = {
	.family = &mlx5_stat_q_family,
	.query = mlx5_stat_query_set,
};

static const struct rdmastat_provider provider = {
	.name = "mlx5",
	.driver_id = RDMA_DRIVER_MLX5,
	.families = families,
	.num_families = ARRAY_SIZE(families),
	.sets = &sets,
	.decode_flow = mlx5_stat_decode_flow,
	.attach = mlx5_stat_attach,
	.detach = mlx5_stat_detach,
	.query_qp = mlx5_stat_query_qp,
};

module_rdmastat_provider(provider);

static_assert(RDMA_DRIVER_MLX5 == 1);
MODULE_ALIAS_RDMASTAT(1);
MODULE_DESCRIPTION("rdmastat provider for mlx5");
MODULE_LICENSE("GPL");
