/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_GENL_COMMANDS_H
#define _RDMASTAT_GENL_COMMANDS_H

int rdmastat_genl_init(void);
void rdmastat_genl_exit(void);

#endif
