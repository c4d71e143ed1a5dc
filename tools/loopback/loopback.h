/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOOPBACK_H
#define _LOOPBACK_H

#include <infiniband/verbs.h>

#include "util/base.h"

/* The one line of output. All but "ok" end the program. */
__noreturn void give_up(const char *word, const char *what, int error);

unsigned int devx_name_no_set(struct ibv_qp *qp, uint8_t port);

#endif
