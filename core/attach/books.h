/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_BOOKS_H
#define _RDMASTAT_ATTACH_BOOKS_H

#include <rdma/ib_verbs.h>

struct rdmastat_device;
struct rdmastat_port;

/**
 * struct rdmastat_books - ib_core's state for a port, if it has counters for it
 * @stats: The object behind ib_core's hw_counters files.
 * @scratch: Another like it, for our own calls to the driver.
 * @taken: We answer for the port. Changes under stats->lock.
 */
struct rdmastat_books {
	struct rdma_hw_stats *stats;
	struct rdma_hw_stats *scratch;
	bool taken;
};

bool rdmastat_books_allow_binding(struct rdmastat_device *dev);
bool rdmastat_books_have_sets(const struct rdmastat_device *dev);

int rdmastat_books_find(struct rdmastat_port *port);
void rdmastat_books_forget(struct rdmastat_port *port);
void rdmastat_books_take(struct rdmastat_port *port);
void rdmastat_books_give_back(struct rdmastat_port *port);
void rdmastat_books_lock(struct rdmastat_port *port);
void rdmastat_books_unlock(struct rdmastat_port *port);

u64 rdmastat_books_history(const struct rdmastat_port *port, unsigned int index);
int rdmastat_books_switch(struct rdmastat_port *port, unsigned int index, bool enable);
struct rdma_port_counter *rdmastat_books_port_counter(const struct rdmastat_port *port);

#endif
