/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TEXT_STATUS_H
#define _RDMASTAT_OUT_TEXT_STATUS_H

#include "model/sample.h"
#include "model/trial.h"

void text_print_status(const struct device *devices);
void text_print_trials(const struct trial *trials);

#endif
