/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_UTIL_TEXT_H
#define _RDMASTAT_UTIL_TEXT_H

#include "util/memory.h"

#define HUMAN_SIZE	24
#define LINE_WIDTH	80

char *text_copy_valid(struct obstack *arena, const char *text);
void text_put_harmless(const char *text, FILE *file);
bool text_is_plain(const char *text);
char *text_make_harmless(const char *text);
int text_width(const char *text);
int text_head(const char *text, int width);
const char *text_tail(const char *text, int width);
int text_next_line(const char **text, int width);
const char *text_plural(uint64_t count);
const char *text_human(char text[HUMAN_SIZE], double number, const char *unit);
const char *text_date(struct obstack *arena, uint64_t milliseconds);
bool text_parse_number(const char *text, unsigned int max, unsigned int *number);

#endif
