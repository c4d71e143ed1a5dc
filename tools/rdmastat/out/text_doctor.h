/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TEXT_DOCTOR_H
#define _RDMASTAT_OUT_TEXT_DOCTOR_H

#include "model/findings.h"

void text_print_diagnosis(const struct diagnosis *diagnosis);

#endif
