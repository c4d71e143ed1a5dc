/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_COUNTER_H
#define _RDMASTAT_ATTACH_COUNTER_H

#include "../set.h"

int rdmastat_counter_partitions(struct rdmastat_port *port);
struct rdma_counter *rdmastat_counter_alloc(const struct rdmastat_set_key *key,
					    struct ib_qp *qp);
void rdmastat_counter_describe(const struct rdma_counter *counter,
			       struct rdmastat_set_key *key);
bool rdmastat_counter_lost(const struct rdma_counter *counter);
void rdmastat_counter_publish(struct rdma_counter *counter);
void rdmastat_counter_unpublish(struct rdma_counter *counter);
void rdmastat_counter_destroy(struct rdma_counter *counter);
void rdmastat_counter_free(struct rdma_counter *counter);
void rdmastat_counter_give_back(struct rdmastat_port *port,
				struct rdma_counter *counter);

void rdmastat_counter_get(struct rdma_counter *counter);
bool rdmastat_counter_try_get(struct rdma_counter *counter);
void rdmastat_counter_revive(struct rdma_counter *counter);
void rdmastat_counter_put(struct rdma_counter *counter);
bool rdmastat_counter_only_ours(const struct rdma_counter *counter);
bool rdmastat_counter_put_if_last(struct rdma_counter *counter);

int rdmastat_counter_bind(struct rdmastat_set *set, struct ib_qp *qp);
int rdmastat_counter_unbind(struct rdmastat_set *set, struct ib_qp *qp);
bool rdmastat_counter_needs_unbind(const struct rdmastat_set *set);

#endif
