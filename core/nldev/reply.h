/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_NLDEV_REPLY_H
#define _RDMASTAT_NLDEV_REPLY_H

#include "handler.h"

/* Writes one record of a dump. It moves @cursor on, unless the record has more. */
typedef int rdmastat_nldev_fill_fn(struct sk_buff *msg, const struct rdmastat_record *record,
				   struct rdmastat_cursor *cursor);

int rdmastat_nldev_start_reply(struct rdmastat_request *req, int cmd, size_t size);
int rdmastat_nldev_put_values(struct sk_buff *msg, const struct rdmastat_record *record);
int rdmastat_nldev_dump(struct rdmastat_request *req, int type, rdmastat_snapshot_fn *prepare,
			rdmastat_nldev_fill_fn *fill);

#endif
