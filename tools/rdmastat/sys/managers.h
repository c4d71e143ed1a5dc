/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_MANAGERS_H
#define _RDMASTAT_SYS_MANAGERS_H

#include "model/names.h"

/* These give NULL if the manager does not say, or not to us. */
const char *managers_pod(struct obstack *arena, const char *uid);
const char *managers_container(struct obstack *arena, enum engine engine, const char *id);

#endif
