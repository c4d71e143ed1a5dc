/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_LIB_REFUSE_H
#define _RDMASTAT_LIB_REFUSE_H

#include <linux/netlink.h>

static inline int refuse(struct netlink_ext_ack *extack, int err, const char *why)
{
	if (extack)
		extack->_msg = why;
	return err;
}

#endif
