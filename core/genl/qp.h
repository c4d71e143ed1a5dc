/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_QP_H
#define _RDMASTAT_GENL_QP_H

#include <net/genetlink.h>

#include "fill.h"

rdmastat_genl_fill_fn rdmastat_genl_fill_qp;
rdmastat_genl_fill_fn rdmastat_genl_fill_failure;

void rdmastat_genl_start_multicast(const struct genl_family *family);
void rdmastat_genl_stop_multicast(void);

#endif
