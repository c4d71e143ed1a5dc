/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SELECTOR_H
#define _RDMASTAT_SELECTOR_H

#include <limits.h>
#include <stdbool.h>

#define ANY_PORT	UINT_MAX

/* DEVICE[/PORT], where DEVICE may have the shell's wildcards. Port 0 is the device. */
struct selector {
	char *device;
	unsigned int port;
};

bool parse_number(const char *text, unsigned int max, unsigned int *number);
bool selector_parse(struct selector *selector, const char *text);
bool selector_matches(const struct selector *selector, const char *device, unsigned int port);
bool selector_is_pattern(const struct selector *selector);

#endif
