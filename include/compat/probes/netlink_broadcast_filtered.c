// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>

void *function = netlink_broadcast_filtered;
