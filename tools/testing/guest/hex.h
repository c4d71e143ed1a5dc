/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAB_HEX_H
#define LAB_HEX_H

#include <stdio.h>

/* Returns how many bytes @hex gave. */
static inline size_t from_hex(void *bytes, size_t size, const char *hex)
{
	size_t count = 0;

	while (count < size && sscanf(hex + 2 * count, "%2hhx", (char *)bytes + count) == 1)
		count++;
	return count;
}

#endif
