/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_JSON_VALUE_H
#define _RDMASTAT_OUT_JSON_VALUE_H

#include <json.h>

#include "model/sample.h"

struct json_object *add(struct json_object *object, const char *key, struct json_object *value);
struct json_object *append(struct json_object *array, struct json_object *value);
void add_number(struct json_object *object, const char *key, uint64_t number);
void add_real(struct json_object *object, const char *key, double number);
void add_text(struct json_object *object, const char *key, const char *text);
struct json_object *new_texts(const struct problem *texts);
void add_device(struct json_object *object, uint32_t ifindex, const char *ifname);
void print_inline(struct json_object *value);
void print(struct json_object *value);

#endif
