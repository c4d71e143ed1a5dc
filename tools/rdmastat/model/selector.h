/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SELECTOR_H
#define _RDMASTAT_MODEL_SELECTOR_H

#include <limits.h>

#include "model/sample.h"

#define ANY_PORT	UINT_MAX

/* DEVICE[/PORT], where DEVICE may have the shell's wildcards. Port 0 is the device. */
struct selector {
	char *device;
	unsigned int port;
};

/* --device and --counter. With no patterns, everything is wanted. */
struct filter {
	struct selector *devices;
	size_t num_devices;
	const char **counters;
	size_t num_counters;
	/* In seconds. Owners that ended no longer ago are wanted too. */
	double since;
	/* The same for failures, which are all wanted if this is 0. */
	double failed_since;
	/* --owner and --peer, or NULL. */
	const char *owner, *peer;
	bool failing;
};

bool selector_parse(struct selector *selector, const char *text);
bool selector_matches(const struct selector *selector, const char *device, unsigned int port);
bool selector_matches_any_port(const struct selector *selector, const char *device,
			       unsigned int num_ports);
bool selector_is_pattern(const struct selector *selector);

bool filter_add_device(struct filter *filter, const char *pattern);
void filter_add_exact_device(struct filter *filter, const char *name);
void filter_add_counter(struct filter *filter, const char *pattern);
bool filter_wants_port(const struct filter *filter, const char *device, unsigned int port);
bool filter_wants_owner(const struct filter *filter, const struct record *record);
bool filter_wants_connection(const struct filter *filter, const struct record *record);
void filter_values(const struct filter *filter, struct sample *sample);

#endif
