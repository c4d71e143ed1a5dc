/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_PROVIDERS_H
#define _RDMASTAT_PROVIDERS_H

#include "model/device.h"

void rdmastat_providers_add_device(struct rdmastat_device *dev);
void rdmastat_providers_retry(struct rdmastat_device *dev);
void rdmastat_providers_remove_device(struct rdmastat_device *dev);

#endif
