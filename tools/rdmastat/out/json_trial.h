/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_JSON_TRIAL_H
#define _RDMASTAT_OUT_JSON_TRIAL_H

#include "model/trial.h"

void json_print_trials(const struct trial *trials);

#endif
