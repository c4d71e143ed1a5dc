/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_OPTIONAL_H
#define _RDMASTAT_MODEL_OPTIONAL_H

#include "port.h"

int rdmastat_optional_switch(struct rdmastat_port *port, unsigned int index, bool enable);
int rdmastat_optional_apply(struct rdmastat_port *port, const unsigned long *enabled,
			    unsigned long *switched);
void rdmastat_optional_undo(struct rdmastat_port *port, const unsigned long *switched);

#endif
