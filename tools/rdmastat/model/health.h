/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_HEALTH_H
#define _RDMASTAT_MODEL_HEALTH_H

#include "model/sample.h"

#define NOT_THE_NODE_MESSAGE \
	"this is not the initial network namespace, so the node's other counts are hidden"

const char *family_state_name(const struct family *family);
bool family_is_stale(const struct family *family);
bool device_has_no_rdma(const struct device *device);
bool device_is_generic(const struct device *device);
void health_mark_stale(struct sample *sample);
bool health_find_problems(struct sample *sample);

#endif
