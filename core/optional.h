/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OPTIONAL_H
#define _RDMASTAT_OPTIONAL_H

#include "port.h"

int rdmastat_optional_switch(struct rdmastat_port *port, unsigned int index,
			     bool enable);
int rdmastat_optional_apply(struct rdmastat_port *port,
			    const unsigned long *enabled);

#endif
