/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_OUTAGES_H
#define _RDMASTAT_MODEL_OUTAGES_H

#include "model/sample.h"

bool outage_covers(const struct link *link, uint64_t time);
bool outages_may_explain(const struct sample *sample);
void outages_give_to_failures(struct sample *sample);

#endif
