/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_TEXT_H
#define _RDMASTAT_UTIL_TEXT_H

#include "util/memory.h"

#define HUMAN_SIZE	24

char *text_copy_valid(struct obstack *arena, const char *text);
void text_put_harmless(const char *text, FILE *file);
char *text_make_harmless(const char *text);
int text_next_line(const char **text, int width);
const char *text_human(char text[HUMAN_SIZE], double number, const char *unit);
const char *text_date(struct obstack *arena, uint64_t milliseconds);
bool text_parse_number(const char *text, unsigned int max, unsigned int *number);

#endif
