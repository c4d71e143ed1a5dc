// SPDX-License-Identifier: GPL-2.0
/* Guessing what a misspelt name was meant to be. */
#include <ctype.h>
#include <sys/param.h>

#include "util/nearest.h"
#include "util/text.h"

/* People leave out much of a long name, and add or change little. */
enum { COST_LEFT_OUT = 1, COST_WRONG = 4 };

/* Of Levenshtein, in any case. A wildcard counts as left out. */
static size_t distance(const char *typed, const char *name)
{
	size_t length = strlen(name), *row = need(calloc(length + 1, sizeof(*row))), result;

	for (size_t i = 0; i <= length; i++)
		row[i] = i * COST_LEFT_OUT;
	for (; *typed; typed++) {
		size_t diagonal = row[0];

		if (*typed == '*')
			continue;
		row[0] += COST_WRONG;
		for (size_t i = 1; i <= length; i++) {
			bool same = tolower((uint8_t)*typed) == tolower((uint8_t)name[i - 1]);
			size_t changed = diagonal + (same ? 0 : COST_WRONG);

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i] + COST_WRONG, row[i - 1] + COST_LEFT_OUT));
		}
	}
	result = row[length];
	free(row);
	return result;
}

void nearest_consider(struct nearest *nearest, const char *name)
{
	size_t its = distance(nearest->typed, name);

	if (!nearest->name || its < nearest->distance) {
		nearest->name = name;
		nearest->distance = its;
	}
}

/* For the end of a message. It lasts until the next call. */
const char *nearest_hint(const struct nearest *nearest)
{
	static char hint[512];
	char *name;

	if (!nearest->name)
		return "";
	name = text_make_harmless(nearest->name);
	snprintf(hint, sizeof(hint), "; the nearest is \"%.480s\"", name);
	free(name);
	return hint;
}
