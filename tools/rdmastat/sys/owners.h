/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_OWNERS_H
#define _RDMASTAT_SYS_OWNERS_H

#include "model/sample.h"

void owners_name(struct sample *sample);

#endif
