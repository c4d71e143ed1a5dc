/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_ADDRESS_H
#define _RDMASTAT_MODEL_ADDRESS_H

#include "util/base.h"

#define ADDRESS_SIZE	48
#define GID_SIZE	16

const char *address_of_gid(char text[ADDRESS_SIZE], const void *gid);
const char *address_of_lid(char text[ADDRESS_SIZE], unsigned int lid);
const char *address_as_typed(char text[ADDRESS_SIZE], const char *typed);

#endif
