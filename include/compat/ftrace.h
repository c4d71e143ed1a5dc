/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in how an ftrace callback gets the traced function's arguments. */
#ifndef _RDMASTAT_COMPAT_FTRACE_H
#define _RDMASTAT_COMPAT_FTRACE_H

#include <compat/config.h>
#include <linux/ftrace.h>

#ifdef HAVE_FTRACE_REGS_ARGUMENT
#define COMPAT_FTRACE_ARGUMENTS		0
#define compat_ftrace_argument(fregs, n) ftrace_regs_get_argument(fregs, n)
#else
#define COMPAT_FTRACE_ARGUMENTS		FTRACE_OPS_FL_SAVE_REGS
#define compat_ftrace_argument(fregs, n) \
	regs_get_kernel_argument(ftrace_get_regs(fregs), n)
#endif

#endif
