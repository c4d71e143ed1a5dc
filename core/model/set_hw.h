/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SET_HW_H
#define _RDMASTAT_MODEL_SET_HW_H

#include "set.h"

extern const struct rdmastat_set_backend rdmastat_hw_sets;

int rdmastat_hw_sets_probe(struct rdmastat_stock_port *stock);
bool rdmastat_hw_set_needs_driver(const struct rdmastat_set *set);
void rdmastat_hw_set_publish(struct rdmastat_set *set);
int rdmastat_hw_set_bind(struct rdmastat_set *set, struct ib_qp *qp);
int rdmastat_hw_set_unbind(struct rdmastat_set *set, struct ib_qp *qp, bool in_reset);

#endif
