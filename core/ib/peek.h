/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_IB_PEEK_H
#define _RDMASTAT_IB_PEEK_H

#include <linux/uaccess.h>

/* A pointer from a private struct, which may not be as we think. NULL if it cannot be read. */
static inline void *rdmastat_peek(const void *slot)
{
	void *value;

	return get_kernel_nofault(value, (void * const *)slot) ? NULL : value;
}

#endif
