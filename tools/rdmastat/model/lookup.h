/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_LOOKUP_H
#define _RDMASTAT_MODEL_LOOKUP_H

#include "model/sample.h"

/* NULL is an empty one. */
struct record_index;

struct record_index *record_index_of(struct obstack *arena, struct record *records);
struct record *record_index_find(struct record_index *index, const struct record_key *key);
void record_index_free(struct record_index *index);

#endif
