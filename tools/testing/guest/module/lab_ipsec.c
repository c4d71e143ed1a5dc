// SPDX-License-Identifier: GPL-2.0
/* A netdev that accepts IPsec offload, as an adapter's would. The mlx5 model has none. */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <net/xfrm.h>

static struct net_device *netdev;

static netdev_tx_t drop(struct sk_buff *skb, struct net_device *dev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int add_state(struct net_device *dev, struct xfrm_state *state,
		     struct netlink_ext_ack *extack)
{
	return 0;
}

static void delete_state(struct net_device *dev, struct xfrm_state *state)
{
}

static int add_policy(struct xfrm_policy *policy, struct netlink_ext_ack *extack)
{
	return 0;
}

static const struct net_device_ops netdev_ops = { .ndo_start_xmit = drop };

static const struct xfrmdev_ops ipsec_ops = {
	.xdo_dev_state_add = add_state,
	.xdo_dev_state_delete = delete_state,
	.xdo_dev_policy_add = add_policy,
};

static int __init lab_ipsec_init(void)
{
	int err;

	netdev = alloc_netdev(0, "crypto0", NET_NAME_PREDICTABLE, ether_setup);
	if (!netdev)
		return -ENOMEM;

	netdev->netdev_ops = &netdev_ops;
	netdev->xfrmdev_ops = &ipsec_ops;
	netdev->features |= NETIF_F_HW_ESP;
	err = register_netdev(netdev);
	if (err)
		free_netdev(netdev);
	return err;
}

static void __exit lab_ipsec_exit(void)
{
	unregister_netdev(netdev);
	free_netdev(netdev);
}

module_init(lab_ipsec_init);
module_exit(lab_ipsec_exit);

MODULE_DESCRIPTION("A netdev with IPsec offload");
MODULE_LICENSE("GPL");
