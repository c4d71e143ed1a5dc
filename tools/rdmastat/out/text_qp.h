/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TEXT_QP_H
#define _RDMASTAT_OUT_TEXT_QP_H

#include "model/failures.h"

void text_print_qp(const struct record *qp);
void text_print_mishaps(const struct record *owner);
void text_print_failures(const struct failure_report *report);
void text_print_endpoints(const struct endpoints *endpoints);

#endif
