// SPDX-License-Identifier: GPL-2.0
/*
 * Whether RoCE may be going through the tables of IPsec or MACsec. The driver does not say,
 * and bonds, VLANs and paired functions hide which netdev counts. So on an adapter that
 * has the offload, its use anywhere on the node does.
 */
#include <compat/mlx5.h>
#include <compat/xfrm.h>
#include <linux/netdevice.h>

#include "mlx5.h"

static bool has_macsec(struct net *net)
{
	struct net_device *netdev;
	bool found = false;

	rcu_read_lock();
	for_each_netdev_rcu(net, netdev)
		found |= netif_is_macsec(netdev);
	rcu_read_unlock();
	return found;
}

static bool in_any_netns(bool (*has)(struct net *net))
{
	bool found = false;
	struct net *net;

	down_read(&net_rwsem);
	for_each_net(net)
		found = found || has(net);
	up_read(&net_rwsem);
	return found;
}

enum rdmastat_obstacle mlx5_stat_find_offload(struct mlx5_core_dev *mdev)
{
	if (MLX5_CAP_GEN(mdev, ipsec_offload) && in_any_netns(compat_xfrm_is_offloaded))
		return RDMASTAT_OBSTACLE_IPSEC;
	if (compat_mlx5_has_macsec(mdev) && in_any_netns(has_macsec))
		return RDMASTAT_OBSTACLE_MACSEC;
	return RDMASTAT_OBSTACLE_NONE;
}
