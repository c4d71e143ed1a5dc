/* SPDX-License-Identifier: GPL-2.0 */
/* Linked into the core, as it serves whatever no provider does. */
#ifndef _RDMASTAT_GENERIC_GENERIC_H
#define _RDMASTAT_GENERIC_GENERIC_H

struct rdmastat_device;
struct rdmastat_port;
struct rdmastat_set;
struct ib_mr;
struct sk_buff;

int rdmastat_generic_query_port(struct rdmastat_port *port);
int rdmastat_generic_query_set(struct rdmastat_set *set);
int rdmastat_generic_query_mr(struct rdmastat_device *dev, struct ib_mr *mr,
			      struct sk_buff *table);

#endif
