// SPDX-License-Identifier: GPL-2.0
/* The provider for NVIDIA ConnectX and BlueField adapters. */
#include <compat/mlx5.h>
#include <linux/slab.h>

#include "mlx5.h"

/* Set ids have 8 bits, 0 is none, and each port has a default set. */
#define MAX_SET_IDS	255

static bool devx = true;
module_param(devx, bool, 0444);
MODULE_PARM_DESC(devx, "Count the QPs that are made or moved through DEVX (default: 1)");

static const struct rdmastat_provider affiliated_provider, eswitch_provider;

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
	if (!mdev || mdev->device != ibdev->dev.parent)
		return "it has no mlx5_core device";
	if (!ibdev->ops.get_hw_stats)
		return "it is an SMI device or has no Q counters";
	return NULL;
}

static int max_sets(struct mlx5_core_dev *mdev, int default_sets)
{
	return max(min_t(int, MLX5_CAP_GEN(mdev, max_qp_cnt), MAX_SET_IDS) - default_sets, 0);
}

/* It has raw packet QPs alone. The driver takes one set for itself, and one for the ports. */
static void serve_eswitch(struct mlx5_stat_dev *dev, struct rdmastat_attachment *att)
{
	att->variant = &eswitch_provider;
	att->max_sets = max_sets(dev->mdev, min(dev->ibdev->phys_port_cnt, 2U));
	/* An affiliated function has no representors, and its ports stay physical. */
	if (!mlx5_core_mp_enabled(dev->mdev))
		att->uplink = compat_mlx5_uplink_port(dev->mdev);
}

static int serve_ports(struct mlx5_stat_dev *dev, struct rdmastat_attachment *att)
{
	struct mlx5_core_dev *mdev = dev->mdev;
	u32 port;
	int id;

	rdma_for_each_port(dev->ibdev, port) {
		id = mlx5_stat_find_default_set(dev->ibdev, mdev, port);
		if (id <= 0)
			return id ?: -ENOENT;
		dev->default_sets[port - 1] = id;
	}

	att->variant = mlx5_core_mp_enabled(mdev) ? &affiliated_provider : NULL;
	att->max_sets = max_sets(mdev, dev->ibdev->phys_port_cnt);
	att->default_sets = dev->default_sets;
	if (MLX5_CAP_GEN(mdev, log_max_uctx)) {
		att->direct = devx ? &mlx5_stat_devx_ops : NULL;
		att->ignores_direct = !devx;
	}
	return 0;
}

static int mlx5_stat_attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{
	struct mlx5_core_dev *mdev = find_mdev(ibdev->dev.parent);
	struct mlx5_stat_dev *dev;
	int err = 0;

	att->reason = why_unsuitable(ibdev, mdev);
	if (att->reason)
		return -EOPNOTSUPP;

	att->reason = "no memory";
	dev = kzalloc(struct_size(dev, default_sets, ibdev->phys_port_cnt), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;

	dev->ibdev = ibdev;
	dev->mdev = mdev;
	dev->bonded = mlx5_lag_is_roce(mdev) || mlx5_lag_is_shared_fdb(mdev);
	att->reason = "its default counter set cannot be found";
	if (is_mdev_switchdev_mode(mdev))
		serve_eswitch(dev, att);
	else
		err = serve_ports(dev, att);
	if (err) {
		kfree(dev);
		return err;
	}

	att->priv = dev;
	att->features = features(mdev);
	att->meters = &mlx5_stat_meter_ops;
	att->admit = mlx5_stat_admit;
	att->link = &mlx5_stat_link_ops;
	att->no_link_errors = !mlx5_stat_has_ppcnt(mdev);
	att->bonded = dev->bonded;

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

/* Each further port is another function's, which comes and goes by itself. */
static const struct rdmastat_family * const affiliated_families[] = {
	&mlx5_stat_q_family,
	&mlx5_stat_affiliated_family,
	&mlx5_stat_ppcnt_family,
};

static const struct rdmastat_family * const eswitch_families[] = {
	&mlx5_stat_eswitch_q_family,
	&mlx5_stat_eswitch_congestion_family,
	&mlx5_stat_eswitch_ppcnt_family,
	&mlx5_stat_representor_family,
};

static const struct rdmastat_set_ops eswitch_sets = {
	.family = &mlx5_stat_eswitch_set_family,
	.query = mlx5_stat_query_set,
};

#define PROVIDER(its_families, its_sets) {		\
	.name = "mlx5",					\
	.driver_id = RDMA_DRIVER_MLX5,			\
	.families = its_families,			\
	.num_families = ARRAY_SIZE(its_families),	\
	.sets = its_sets,				\
	.decode_flow = mlx5_stat_decode_flow,		\
	.attach = mlx5_stat_attach,			\
	.detach = mlx5_stat_detach,			\
	.query_qp = mlx5_stat_query_qp,			\
}

static const struct rdmastat_provider provider = PROVIDER(families, &sets);
static const struct rdmastat_provider affiliated_provider = PROVIDER(affiliated_families, &sets);
static const struct rdmastat_provider eswitch_provider = PROVIDER(eswitch_families, &eswitch_sets);

module_rdmastat_provider(provider);

static_assert(RDMA_DRIVER_MLX5 == 1);
MODULE_ALIAS_RDMASTAT(1);
MODULE_DESCRIPTION("rdmastat provider for mlx5");
MODULE_LICENSE("GPL");
