/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_FILE_H
#define _RDMASTAT_OUT_FILE_H

void output_begin(const char *path);
void output_end(void);

#endif
