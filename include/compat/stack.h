/* SPDX-License-Identifier: GPL-2.0 */
/* Whose RDMA stack we are built for. Kbuild says so. */
#ifndef _RDMASTAT_COMPAT_STACK_H
#define _RDMASTAT_COMPAT_STACK_H

#ifdef RDMASTAT_OFED
#define COMPAT_STACK_IS_OFED	true
#define COMPAT_STACK		"OFED"
#else
#define COMPAT_STACK_IS_OFED	false
#define COMPAT_STACK		"in-tree"
#endif

#endif
