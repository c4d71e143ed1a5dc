/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_CONFIG_FILE_H
#define _RDMASTAT_SYS_CONFIG_FILE_H

#include "model/config.h"

void config_read(struct config *config, FILE *file);
__printf(3, 4) void config_complain(struct config *config, unsigned int line,
				    const char *format, ...);

#endif
