/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CORE_PROVIDER_H
#define _RDMASTAT_CORE_PROVIDER_H

#include "device.h"

void rdmastat_provider_add_device(struct rdmastat_device *dev);
void rdmastat_provider_remove_device(struct rdmastat_device *dev);
bool rdmastat_providers_loading(void);
bool rdmastat_provider_loading(enum rdma_driver_id id);

#endif
