/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_JSON_QP_H
#define _RDMASTAT_OUT_JSON_QP_H

#include "model/failures.h"
#include "out/json_value.h"

void json_add_connection(struct json_object *object, const struct record *record);
void json_add_mishaps(struct json_object *object, const struct record *owner);
void json_print_failures(const struct failure_report *report);
void json_print_endpoints(const struct endpoints *endpoints);

#endif
