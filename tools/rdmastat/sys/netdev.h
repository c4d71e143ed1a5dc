/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_NETDEV_H
#define _RDMASTAT_SYS_NETDEV_H

#include "model/sample.h"

void netdev_complete_links(struct sample *sample);

#endif
