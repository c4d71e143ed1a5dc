/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_FIELDS_H
#define _RDMASTAT_OUT_FIELDS_H

#include "model/sample.h"

#define NUMBER_SIZE	24

const char *decimal(char text[NUMBER_SIZE], uint64_t number);
void print_begin(const char *text);
void print_indent(void);
void print_break(void);
void print_field(const char *key, const char *text);
__printf(2, 3) void print_formatted(const char *key, const char *format, ...);
void print_number(const char *key, uint64_t number);
void print_unless_zero(const char *key, uint64_t number);
void print_link_after(const char *prefix, const char *ifname, uint32_t port);
void print_link(const char *ifname, uint32_t port);
void print_time(const char *key, uint64_t milliseconds);
void print_end(const struct record *record);
void print_paragraph(const char *label, int indent, const char *text);
void print_wrapped(const char *text);

#endif
