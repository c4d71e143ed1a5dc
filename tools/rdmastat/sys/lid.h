/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_LID_H
#define _RDMASTAT_SYS_LID_H

#include "model/sample.h"

void lid_find_local(struct sample *sample);

#endif
