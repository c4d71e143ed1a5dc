/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_PARSE_H
#define _RDMASTAT_SYS_PARSE_H

#include <linux/netlink.h>

#include "model/selector.h"

/* Where the messages of one dump go, if @filter wants them. */
struct parser {
	struct sample *sample;
	const struct filter *filter;
	enum record_kind kind;
};

/* Callbacks of libmnl, which take a struct parser. */
int parse_record(const struct nlmsghdr *nlh, void *parser);
int parse_status(const struct nlmsghdr *nlh, void *parser);
int parse_vanished(const struct nlmsghdr *nlh, void *parser);
int parse_device_name(const struct nlmsghdr *nlh, void *parser);
int parse_caller(const struct nlmsghdr *nlh, void *parser);

#endif
