/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_LIFESPAN_H
#define _RDMASTAT_SYS_LIFESPAN_H

#include "model/config.h"

/* These return 0 or an errno. */
int lifespan_get(struct port_id id, unsigned int *milliseconds);
int lifespan_set(struct port_id id, unsigned int milliseconds);

#endif
