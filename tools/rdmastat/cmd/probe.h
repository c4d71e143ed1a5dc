/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CMD_PROBE_H
#define _RDMASTAT_CMD_PROBE_H

#include "model/config.h"
#include "model/trial.h"

/* The checks that make traffic, on one port. @filter is for its device. */
struct probe {
	struct trial *trial;
	const struct filter *filter;
	struct port_id id;
};

/* With @why_not, these only note their checks as skipped. */
void probe_traffic(struct probe *probe, const char *why_not);
void probe_assumptions(struct probe *probe, const struct device *device, const char *why_not);

#endif
