/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_AUDIT_H
#define _RDMASTAT_MODEL_AUDIT_H

#include "view.h"

void rdmastat_refresh_raw(const struct rdmastat_view *view);
rdmastat_snapshot_fn rdmastat_snapshot_raw;

#endif
