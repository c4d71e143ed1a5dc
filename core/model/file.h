/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_FILE_H
#define _RDMASTAT_MODEL_FILE_H

#include "set.h"

/* The caller holds the lock of rdmastat_port_stats(), as ib_core does for its files. */
u64 rdmastat_file_read(struct rdmastat_sets *sets, u32 port, unsigned int index);
int rdmastat_file_read_all(struct rdmastat_sets *sets, u32 port, struct rdma_hw_stats *stats);
int rdmastat_file_read_counter(struct rdmastat_port *port, unsigned int counter, u64 *value);
int rdmastat_file_read_state(struct rdmastat_port *port, unsigned int file,
			     struct rdmastat_link_state *state);

#endif
