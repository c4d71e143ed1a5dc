/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_STATUS_H
#define _RDMASTAT_MODEL_STATUS_H

#include "view.h"

rdmastat_snapshot_fn rdmastat_snapshot_status;

#endif
