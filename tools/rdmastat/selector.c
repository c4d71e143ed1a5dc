// SPDX-License-Identifier: GPL-2.0
/* Naming devices and ports, on the command line and in the settings. */
#include <fnmatch.h>

#include "rdmastat.h"
#include "selector.h"

/* Digits and nothing else. */
bool parse_number(const char *text, unsigned int max, unsigned int *number)
{
	unsigned long long value = strtoull(text, NULL, 10);

	*number = value;
	return *text && !text[strspn(text, "0123456789")] && value <= max;
}

bool selector_parse(struct selector *selector, const char *text)
{
	const char *slash = strchrnul(text, '/');

	selector->device = need(strndup(text, slash - text));
	selector->port = ANY_PORT;
	return slash != text && (!*slash || parse_number(slash + 1, ANY_PORT - 1, &selector->port));
}

bool selector_matches(const struct selector *selector, const char *device, unsigned int port)
{
	return !fnmatch(selector->device, device, 0) &&
	       (selector->port == ANY_PORT || port == ANY_PORT || selector->port == port);
}

bool selector_is_pattern(const struct selector *selector)
{
	return strpbrk(selector->device, "*?[");
}
