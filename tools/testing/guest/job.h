/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_TOOLS_TESTING_GUEST_JOB_H
#define _RDMASTAT_TOOLS_TESTING_GUEST_JOB_H

#include <infiniband/verbs.h>

#define __packed	__attribute((packed))
#define __aligned(size)	__attribute((aligned(size)))
#define BUFFER_SIZE	65536

extern struct ibv_context *context;
extern struct ibv_pd *pd;
extern struct ibv_cq *cq;
extern struct ibv_mr *buffer;

/* A command prints its reply and returns 0, or returns an errno of either sign. */
typedef int command_fn(char **words);

command_fn create_qps, move_qp, destroy_qp, connect_qps, transfer, set_retries;
command_fn dial, fail_often;
command_fn churn, stop_churn, time_cycles, cycle_with;

command_fn devx_create, devx_move, devx_destroy, devx_set_of, devx_alloc_set, devx_fuzz;

command_fn register_region, reregister_region, deregister_region, register_many;
command_fn prefetch, drop, touch;
command_fn create_counters, destroy_counters, read_counters;
command_fn create_flow, destroy_flow, create_raw_flow;

struct ibv_qp **find_qp(const char *qpn);
int cycle(void);
int devx_cycle(void);
int write_to(const char *qpn, uint64_t address, uint32_t rkey);
unsigned long number(const char *word);

#endif
