// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for Soft-RoCE. The port's counters are the driver's own, which
 * cost nothing to read. Sets and MR counters are ours, as the driver has none.
 */
#include "rxe.h"

#define MAX_SETS	4096

static int rxe_stat_attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{
	WRITE_ONCE(rxe_stat_driver, ibdev->ops.owner);
	att->max_sets = MAX_SETS;
	/* Without them, the core asks the driver. */
	att->reports_failures = !rxe_stat_probes_get(&rxe_stat_error_probes);
	att->priv = att->reports_failures ? &rxe_stat_error_probes : NULL;
	return 0;
}

/* The driver may be unloaded next, or we may. */
static void rxe_stat_detach(void *priv)
{
	if (priv)
		rxe_stat_probes_put(priv);
	rxe_stat_probes_flush(&rxe_stat_error_probes);
	rxe_stat_probes_flush(&rxe_stat_packet_probes);
	rxe_stat_probes_flush(&rxe_stat_odp_probes);
}

static const struct rdmastat_provider provider = {
	.name = "rxe",
	.driver_id = RDMA_DRIVER_RXE,
	.sets = &rxe_stat_set_ops,
	.mrs = &rxe_stat_mr_ops,
	.attach = rxe_stat_attach,
	.detach = rxe_stat_detach,
};

static int __init rxe_stat_init(void)
{
	int err = rxe_stat_odp_init();

	if (err)
		return err;
	err = rdmastat_register_provider(&provider);
	if (err)
		rxe_stat_odp_exit();
	return err;
}

static void __exit rxe_stat_exit(void)
{
	rdmastat_unregister_provider(&provider);
	rxe_stat_odp_exit();
}

module_init(rxe_stat_init);
module_exit(rxe_stat_exit);

static_assert(RDMA_DRIVER_RXE == 14);
MODULE_ALIAS_RDMASTAT(14);
MODULE_DESCRIPTION("rdmastat provider for Soft-RoCE");
MODULE_LICENSE("GPL");
