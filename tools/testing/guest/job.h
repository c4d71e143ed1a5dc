/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_TOOLS_TESTING_GUEST_JOB_H
#define _RDMASTAT_TOOLS_TESTING_GUEST_JOB_H

#include <infiniband/verbs.h>

#define BUFFER_SIZE	65536

extern struct ibv_context *context;
extern struct ibv_pd *pd;
extern struct ibv_cq *cq;
extern struct ibv_mr *buffer;

/* A command prints its reply and returns 0, or returns an errno. */
typedef int command_fn(char **words);

command_fn create_qps, move_qp, destroy_qp, connect_qps, transfer, churn, stop_churn;

unsigned long number(const char *word);

#endif
