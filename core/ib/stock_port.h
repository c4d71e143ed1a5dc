/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_STOCK_PORT_H
#define _RDMASTAT_IB_STOCK_PORT_H

#include <rdma/ib_verbs.h>

/* How QPs are grouped into sets. An empty mask groups by owner alone. */
struct rdmastat_auto_mode {
	u32 mask;
	bool opcnt;
};

/**
 * struct rdmastat_stock_port - ib_core's state for a port, or for the device as port 0
 * @ibdev: The device.
 * @driver: Its ops, without our hooks.
 * @num: The port.
 * @stats: The object behind ib_core's hw_counters files, if it has any.
 * @scratch: Another like it, for our own calls to the driver.
 * @claimed: We answer for the port. Changes under stats->lock.
 */
struct rdmastat_stock_port {
	struct ib_device *ibdev;
	const struct ib_device_ops *driver;
	u32 num;
	struct rdma_hw_stats *stats;
	struct rdma_hw_stats *scratch;
	bool claimed;
};

int rdmastat_stock_port_init(struct rdmastat_stock_port *stock, struct ib_device *ibdev,
			     const struct ib_device_ops *driver, u32 num);
void rdmastat_stock_port_destroy(struct rdmastat_stock_port *stock);
bool rdmastat_stock_port_has_sets(const struct rdmastat_stock_port *stock);

void rdmastat_stock_port_lock(struct rdmastat_stock_port *stock);
void rdmastat_stock_port_unlock(struct rdmastat_stock_port *stock);
void rdmastat_stock_port_claim(struct rdmastat_stock_port *stock);
void rdmastat_stock_port_release(struct rdmastat_stock_port *stock, const u64 *last_values);
struct rdmastat_auto_mode rdmastat_stock_port_claim_mode(struct rdmastat_stock_port *stock);
void rdmastat_stock_port_release_mode(struct rdmastat_stock_port *stock,
				      struct rdmastat_auto_mode mode);

u64 rdmastat_stock_port_history(const struct rdmastat_stock_port *stock, unsigned int index);
bool rdmastat_stock_port_add_history(struct rdmastat_stock_port *stock, unsigned int index,
				     u64 count);
int rdmastat_stock_port_switch(struct rdmastat_stock_port *stock, unsigned int index,
			       bool enable);

#endif
