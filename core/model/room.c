// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing out a device's few sets. One cannot be taken back while its user may know
 * its id, so those who come first get some that the others cannot have.
 */
#include <linux/kernel.h>
#include <linux/moduleparam.h>

#include "room.h"

static unsigned int reserved_sets = 16;
static bool reserve_is_explicit;

static int set_reserve(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint(value, param);

	if (!err)
		WRITE_ONCE(reserve_is_explicit, true);
	return err;
}

static const struct kernel_param_ops reserve_ops = { .set = set_reserve, .get = param_get_uint };

module_param_cb(reserved_sets, &reserve_ops, &reserved_sets, 0644);
MODULE_PARM_DESC(reserved_sets,
		 "Sets on each device that owners cannot use up (default: an eighth, up to 16)");

/* How many of a device's @max sets may exist, with the one that is asked for. */
unsigned int rdmastat_room_for(enum rdmastat_need need, unsigned int max)
{
	unsigned int lent, reserve = min(READ_ONCE(reserved_sets), max);

	if (!READ_ONCE(reserve_is_explicit))
		reserve = min(reserve, DIV_ROUND_UP(max, 8));
	lent = max - reserve;

	switch (need) {
	case RDMASTAT_NEED_ADMIN:
		return max;
	case RDMASTAT_NEED_NETNS:
		return lent;
	case RDMASTAT_NEED_JOB:
		return lent - DIV_ROUND_UP(lent, 8);
	default:
		return lent - DIV_ROUND_UP(lent, 4);
	}
}
