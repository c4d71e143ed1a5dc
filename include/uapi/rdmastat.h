/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The "rdmastat" generic netlink family: see Documentation/netlink.rst. */
#ifndef _UAPI_RDMASTAT_H
#define _UAPI_RDMASTAT_H

#define RDMASTAT_GENL_NAME	"rdmastat"
#define RDMASTAT_GENL_VERSION	1

enum {
	RDMASTAT_CMD_UNSPEC,
	RDMASTAT_CMD_NETNS_GET,
	RDMASTAT_CMD_MR_GET,
	RDMASTAT_CMD_FLOW_GET,

	__RDMASTAT_CMD_MAX,
	RDMASTAT_CMD_MAX = __RDMASTAT_CMD_MAX - 1
};

enum {
	RDMASTAT_A_UNSPEC,
	RDMASTAT_A_PAD,
	RDMASTAT_A_DEV_INDEX,		/* u32 */
	RDMASTAT_A_DEV_NAME,		/* string */
	RDMASTAT_A_PORT,		/* u32 */
	RDMASTAT_A_NETNS_COOKIE,	/* u64 */
	RDMASTAT_A_NETNS_INODE,		/* u32, absent once it has exited */
	RDMASTAT_A_SETS,		/* u32 */
	RDMASTAT_A_QPS,			/* u32 */
	RDMASTAT_A_UNCOUNTED_QPS,	/* u32 */
	RDMASTAT_A_MISSED_BINDS,	/* u64 */
	RDMASTAT_A_COUNTER,		/* nest of RDMASTAT_A_COUNTER_*, repeated */
	RDMASTAT_A_ID,			/* u32, of an MR or a flow counter */
	RDMASTAT_A_PID,			/* u32, absent if the reader cannot see it */
	RDMASTAT_A_KERNEL_NAME,		/* string */
	RDMASTAT_A_LENGTH,		/* u64 */
	RDMASTAT_A_FLOWS,		/* u32 */
	RDMASTAT_A_QPN,			/* u32, repeated */

	__RDMASTAT_A_MAX,
	RDMASTAT_A_MAX = __RDMASTAT_A_MAX - 1
};

enum {
	RDMASTAT_A_COUNTER_UNSPEC,
	RDMASTAT_A_COUNTER_PAD,
	RDMASTAT_A_COUNTER_NAME,	/* string */
	RDMASTAT_A_COUNTER_VALUE,	/* u64 */

	__RDMASTAT_A_COUNTER_MAX,
	RDMASTAT_A_COUNTER_MAX = __RDMASTAT_A_COUNTER_MAX - 1
};

#endif
