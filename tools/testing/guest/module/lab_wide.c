// SPDX-License-Identifier: GPL-2.0
/*
 * A device with nothing but port counters, and as many as hfi1 has. Each has its own
 * index as its value. It has EFA's id and two of its names, for the example provider.
 * Parameters make it pass for another driver.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define NUM_COUNTERS	337

struct wide {
	struct ib_device ibdev;
};

static struct wide *wide;
static char names[NUM_COUNTERS][32];
static struct rdma_stat_desc descs[NUM_COUNTERS];

static unsigned int driver = RDMA_DRIVER_EFA;
module_param(driver, uint, 0444);

static char first[256] = "tx_bytes:rx_drops";
module_param_string(first, first, sizeof(first), 0444);

/* The first counters rise by one in a millisecond. */
static bool rising;
module_param(rising, bool, 0444);

static int num_first;

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	return 0;
}

static int query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_DOWN;
	return 0;
}

static int get_port_immutable(struct ib_device *ibdev, u32 port, struct ib_port_immutable *data)
{
	return 0;
}

static struct rdma_hw_stats *alloc_hw_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(descs, NUM_COUNTERS, RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	u64 rise = rising ? ktime_to_ms(ktime_get()) : 0;
	int i;

	for (i = 0; i < NUM_COUNTERS; i++)
		stats->value[i] = i < num_first ? i + rise : i;
	return NUM_COUNTERS;
}

static const struct ib_device_ops ops = {
	.owner = THIS_MODULE,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.alloc_hw_port_stats = alloc_hw_port_stats,
	.get_hw_stats = get_hw_stats,
};

static int __init lab_wide_init(void)
{
	char *rest = first;
	int i, err;

	while (rest)
		strscpy(names[num_first++], strsep(&rest, ":"), sizeof(*names));
	for (i = 0; i < NUM_COUNTERS; i++) {
		if (!*names[i])
			snprintf(names[i], sizeof(names[i]), "a_long_counter_name_%d", i);
		descs[i].name = names[i];
	}

	wide = ib_alloc_device(wide, ibdev);
	if (!wide)
		return -ENOMEM;

	wide->ibdev.node_type = RDMA_NODE_UNSPECIFIED;
	wide->ibdev.phys_port_cnt = 1;
	ib_set_device_ops(&wide->ibdev, &ops);
	wide->ibdev.ops.driver_id = driver;
	err = ib_register_device(&wide->ibdev, "wide0", NULL);
	if (err)
		ib_dealloc_device(&wide->ibdev);
	return err;
}

static void __exit lab_wide_exit(void)
{
	ib_unregister_device(&wide->ibdev);
	ib_dealloc_device(&wide->ibdev);
}

module_init(lab_wide_init);
module_exit(lab_wide_exit);
MODULE_DESCRIPTION("A device with many counters, for rdmastat's tests");
MODULE_LICENSE("GPL");
