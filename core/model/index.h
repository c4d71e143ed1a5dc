/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_INDEX_H
#define _RDMASTAT_MODEL_INDEX_H

#include "device.h"

/* Keeps a device, and its ib_device, from being freed. */
struct rdmastat_ref {
	struct rdmastat_device *dev;
	int srcu_index;
};

int rdmastat_index_add(struct rdmastat_device *dev);
void rdmastat_index_remove(struct rdmastat_device *dev);
void rdmastat_index_open(void);
void rdmastat_index_changed(void);
void rdmastat_index_wait_ready(u32 index, bool changes);
void rdmastat_index_wait_providers(void);

bool rdmastat_device_get(struct rdmastat_ref *ref, u32 index);
bool rdmastat_device_get_next(struct rdmastat_ref *ref, unsigned long *index);
void rdmastat_device_put(struct rdmastat_ref *ref);

#endif
