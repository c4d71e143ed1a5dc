/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_UNMATCHED_H
#define _RDMASTAT_CMD_UNMATCHED_H

#include "model/selector.h"

void note_unmatched_counters(const struct filter *filter, const struct sample *sample);
void note_unmatched_names(const struct filter *filter, const struct record *records);

#endif
