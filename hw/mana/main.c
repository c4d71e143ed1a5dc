// SPDX-License-Identifier: GPL-2.0
/* The provider for the Microsoft Azure Network Adapter. */
#include "mana.h"

static int mana_stat_attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{
	struct compat_mana_ib_dev *dev = container_of(ibdev, struct compat_mana_ib_dev, ibdev);
	struct gdma_context *gc = dev_get_drvdata(ibdev->dev.parent);
	int features;

	att->reason = "this mana_ib makes no RDMA adapter: use Linux 6.11, EL 9.6 or later";
	if (!COMPAT_MANA_HAS_ADAPTER)
		return -EOPNOTSUPP;

	att->reason = "it is an Ethernet device, which has no RDMA counters";
	if (dev->gdma_dev == &gc->mana)
		return -EOPNOTSUPP;

	att->reason = "mana_ib is not laid out as expected";
	if (dev->gdma_dev != &gc->mana_ib)
		return -EPROTO;

	att->reason = "its firmware does not answer for counters";
	features = mana_stat_query_features(dev);
	if (features < 0)
		return features;

	att->priv = dev;
	att->features = features;
	return 0;
}

static const struct rdmastat_family * const families[] = {
	&mana_stat_port_family,
	&mana_stat_device_family,
};

static const struct rdmastat_provider provider = {
	.name = "mana",
	.driver_id = RDMA_DRIVER_MANA,
	.families = families,
	.num_families = ARRAY_SIZE(families),
	/* The channel has one slot, which Ethernet and QP set-up need too. */
	.min_interval_ms = 100,
	.on_demand = true,
	.attach = mana_stat_attach,
};

module_rdmastat_provider(provider);

static_assert(RDMA_DRIVER_MANA == 20);
MODULE_ALIAS_RDMASTAT(20);
MODULE_DESCRIPTION("rdmastat provider for MANA");
MODULE_LICENSE("GPL");
COMPAT_IMPORT_NET_MANA();
