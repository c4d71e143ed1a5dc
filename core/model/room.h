/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_ROOM_H
#define _RDMASTAT_MODEL_ROOM_H

#include <linux/types.h>

/* Who asks for a set. When few are left, the later ones go without first. */
enum rdmastat_need {
	RDMASTAT_NEED_ADMIN,
	RDMASTAT_NEED_NETNS,
	RDMASTAT_NEED_JOB,
	RDMASTAT_NEED_GROUPING,
};

unsigned int rdmastat_room_for(enum rdmastat_need need, unsigned int max);

#endif
