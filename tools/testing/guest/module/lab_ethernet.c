// SPDX-License-Identifier: GPL-2.0
/* A netdev that counts pauses, FEC and discards, as the adapters of other vendors do. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>

static struct net_device *netdev;

static netdev_tx_t drop(struct sk_buff *skb, struct net_device *dev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int get_link_ksettings(struct net_device *dev, struct ethtool_link_ksettings *settings)
{
	settings->base.speed = SPEED_100000;
	return 0;
}

static void get_pauseparam(struct net_device *dev, struct ethtool_pauseparam *pause)
{
}

static void get_pause_stats(struct net_device *dev, struct ethtool_pause_stats *stats)
{
	stats->rx_pause_frames = 11;
}

static int get_fecparam(struct net_device *dev, struct ethtool_fecparam *fec)
{
	return 0;
}

static void get_fec_stats(struct net_device *dev, struct ethtool_fec_stats *stats,
			  struct ethtool_fec_hist *histogram)
{
	stats->corrected_blocks.lanes[0] = 20;
	stats->corrected_blocks.lanes[1] = 2;
	stats->uncorrectable_blocks.total = 33;
}

static const struct net_device_ops netdev_ops = { .ndo_start_xmit = drop };

static const struct ethtool_ops ethtool_ops = {
	.get_link_ksettings = get_link_ksettings,
	.get_pauseparam = get_pauseparam,
	.get_pause_stats = get_pause_stats,
	.get_fecparam = get_fecparam,
	.get_fec_stats = get_fec_stats,
};

static int __init lab_ethernet_init(void)
{
	int err;

	netdev = alloc_netdev(0, "lossy0", NET_NAME_PREDICTABLE, ether_setup);
	if (!netdev)
		return -ENOMEM;

	eth_hw_addr_random(netdev);
	netdev->netdev_ops = &netdev_ops;
	netdev->ethtool_ops = &ethtool_ops;
	netdev->stats.rx_missed_errors = 44;
	netdev->stats.rx_crc_errors = 55;
	err = register_netdev(netdev);
	if (err)
		free_netdev(netdev);
	return err;
}

static void __exit lab_ethernet_exit(void)
{
	unregister_netdev(netdev);
	free_netdev(netdev);
}

module_init(lab_ethernet_init);
module_exit(lab_ethernet_exit);

MODULE_DESCRIPTION("A netdev with counters of loss");
MODULE_LICENSE("GPL");
