/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_VET_H
#define _RDMASTAT_LIB_VET_H

#include <rdmastat/provider.h>

#define RDMASTAT_MAX_DRIVERS	64

const char *rdmastat_vet_provider(const struct rdmastat_provider *provider);

#endif
