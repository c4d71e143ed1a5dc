/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_ATTACH_H
#define _RDMASTAT_ATTACH_H

int rdmastat_attach_init(void);
void rdmastat_attach_exit(void);

#endif
