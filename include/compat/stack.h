/* SPDX-License-Identifier: GPL-2.0 */
/* Whose RDMA stack we are built for. Kbuild says so. */
#ifndef _RDMASTAT_COMPAT_STACK_H
#define _RDMASTAT_COMPAT_STACK_H

#include <linux/kmod.h>

#ifdef RDMASTAT_OFED
#define COMPAT_STACK_IS_OFED	true
#define COMPAT_STACK		"OFED"
#else
#define COMPAT_STACK_IS_OFED	false
#define COMPAT_STACK		"in-tree"
#endif

/* OFED's headers may stub out request_module(), to keep the kernel's own drivers away. */
#define compat_request_module(...)	__request_module(true, __VA_ARGS__)

#endif
