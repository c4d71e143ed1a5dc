/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_CHANGE_H
#define _RDMASTAT_CMD_CHANGE_H

#include "model/config.h"

bool change_is_optional_somewhere(const char *name);
const char *change_optional_hint(const char *name, const struct optional_counter *supported);
bool change_prepare(struct change *change, struct config *config);
int change_make(const struct change *change, const struct setting_value *value);
bool change_had_effect(const struct change *change);
bool change_may_skip(const struct change *change, int error);

#endif
