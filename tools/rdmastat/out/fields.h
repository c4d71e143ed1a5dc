/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_FIELDS_H
#define _RDMASTAT_OUT_FIELDS_H

#include "model/sample.h"

#define NUMBER_SIZE	24

const char *decimal(char text[NUMBER_SIZE], uint64_t number);
void print_field(const char *key, const char *text);
void print_number(const char *key, uint64_t number);
void print_link(const char *ifname, uint32_t port);
void print_time(const char *key, uint64_t milliseconds);
void print_end(const struct record *record);
void print_wrapped(const char *text);

#endif
