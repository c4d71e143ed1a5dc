/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MANA_MANA_H
#define _RDMASTAT_MANA_MANA_H

#include <compat/mana.h>
#include <rdmastat/provider.h>

enum {
	MANA_STAT_PORT_V2	= BIT(0),
	MANA_STAT_DEVICE	= BIT(1),
};

extern const struct rdmastat_family mana_stat_port_family;
extern const struct rdmastat_family mana_stat_device_family;

int mana_stat_query_features(const struct compat_mana_ib_dev *dev);

#endif
