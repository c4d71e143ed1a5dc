/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_MEMO_H
#define _RDMASTAT_SYS_MEMO_H

#include "util/memory.h"

const char *memo_recall(struct obstack *arena, const char *key);
void memo_keep(const char *key, const char *value);

#endif
