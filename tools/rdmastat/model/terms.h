/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_TERMS_H
#define _RDMASTAT_MODEL_TERMS_H

#include "model/catalog.h"

/* It ends with a NULL name. */
extern const struct counter_info terms[];

const char *metric_counter_name(const char *metric);

#endif
