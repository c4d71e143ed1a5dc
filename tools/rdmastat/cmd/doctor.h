/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_DOCTOR_H
#define _RDMASTAT_CMD_DOCTOR_H

#include "cmd/options.h"

int run_doctor(const struct options *options, char **words);

#endif
